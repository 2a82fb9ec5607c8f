---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: samplers.keywords.example.com}
spec:
  group: keywords.example.com
  scope: Namespaced
  names: {kind: Sampler, plural: samplers}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [mode]
              properties:
                mode: {type: string, enum: [fast, slow], default: slow}
                optional: {type: string, nullable: true, default: web}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 80}
                even: {type: integer, multipleOf: 2, maximum: 80, exclusiveMaximum: true}
                port: {x-kubernetes-int-or-string: true, pattern: '^\d+s$', minimum: 1}
                word: {type: string, pattern: '(?i)^[[:alpha:]]+\z|^\pN+$', minLength: 2, maxLength: 3}
                when: {type: string, format: date-time}
                day: {type: string, format: date}
                blob: {type: string, format: byte}
                range: {type: string, format: cidr}
                address: {type: string, oneOf: [{format: ipv4}, {format: ipv6}]}
                host: {type: string, not: {anyOf: [{format: ipv4}, {enum: [web]}]}}
                closed: {type: object}
                anything: {x-kubernetes-preserve-unknown-fields: true}
                partly:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {inner: {type: object, properties: {size: {type: integer, default: 0}}}}
                limits: {type: object, maxProperties: 1, additionalProperties: {type: integer, default: 1}}
                retry:
                  type: object
                  default: {}
                  maxProperties: 1
                  properties: {times: {type: integer, default: 2}, jitter: {type: boolean}}
                source:
                  type: object
                  properties: {url: {type: string}, file: {type: string, default: a.json}}
                  anyOf: [{required: [url]}, {properties: {file: {pattern: json}}}]
                  allOf: [{properties: {url: {minLength: 1}}}]
                choice:
                  type: object
                  properties: {left: {type: boolean}}
                  oneOf: [{required: [left]}, {maxProperties: 0}]
                tags: {type: array, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}
                holes: {type: array, minItems: 1, items: {type: string, nullable: true}}
                filled: {type: array, items: {type: string, default: web}}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
