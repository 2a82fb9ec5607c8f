---
# Objects in which no field holds the server's default: stripping the server's answer must give each one back.
- apiVersion: v1
  kind: Pod
  metadata: {name: full}
  spec: &full
    hostAliases: [{ip: 10.0.0.1, hostnames: [db]}]
    initContainers: [{name: init, image: "registry.example.com:5000/tools"}]
    containers:
      - name: web
        image: nginx:1.27
        ports: [{containerPort: 80}, {containerPort: 53, protocol: UDP}]
        env:
          - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
          - {name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}
          - {name: B, valueFrom: {secretKeyRef: {name: db, key: b}}}
        resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 100m}}
        livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: Accept, value: text/plain}]}}
        readinessProbe: {grpc: {port: 81}, periodSeconds: 5}
        startupProbe: {tcpSocket: {port: http}}
        lifecycle: {preStop: {httpGet: {port: 80, path: /quit}}}
        securityContext: {}
        volumeMounts: [{name: scratch, mountPath: /scratch}]
      - {name: latest, image: "nginx:latest"}
      - {name: pinned, image: "nginx:latest", imagePullPolicy: IfNotPresent}
      - {name: digest, image: "nginx@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
      - {name: placeholder, image: IMAGE}
    securityContext:
      seccompProfile: {type: RuntimeDefault}
      sysctls: [{name: net.core.somaxconn, value: "1024"}]
    tolerations:
      - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 5}
      - {key: dedicated, value: web}
      - {operator: Exists, effect: NoSchedule}
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 1, preference: {matchExpressions: [{key: fast, operator: Exists}]}}
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 1
            podAffinityTerm: {topologyKey: zone, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}
    volumes:
      - {name: scratch, emptyDir: {}}
      - {name: settings, configMap: {name: settings, items: [{key: a, path: a}]}}
      - {name: db, secret: {secretName: db}}
      - {name: private, secret: {secretName: db, defaultMode: 256}}
      - {name: host, hostPath: {path: /var/log}}
      - {name: nfs, nfs: {server: nfs, path: /srv}}
      - {name: csi, csi: {driver: csi.example.com}}
      - {name: claim, persistentVolumeClaim: {claimName: data}}
      - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
      - name: both
        projected:
          sources:
            - serviceAccountToken: {path: token}
            - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
      - {name: rbd, rbd: {monitors: [ceph], image: disk}}
      - {name: iscsi, iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 0}}
      - name: ephemeral
        ephemeral:
          volumeClaimTemplate:
            spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- apiVersion: v1
  kind: Pod
  metadata: {name: on-the-host}
  spec: {hostNetwork: true, containers: [{name: web, image: nginx, ports: [{containerPort: 80}]}]}
- {apiVersion: v1, kind: PodTemplate, metadata: {name: full}, template: {spec: *full}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: plain}
  spec: &workload
    selector: {matchLabels: {app: web}}
    template: &template
      metadata: {labels: {app: web}}
      spec: {serviceAccountName: web, enableServiceLinks: true, containers: &containers [{name: web, image: "nginx:1"}]}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: idle}, spec: {<<: *workload, replicas: 0, strategy: {type: Recreate}}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: surge}, spec: {<<: *workload, strategy: {rollingUpdate: {maxSurge: 1}}}}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: plain}, spec: *workload}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: plain}, spec: *workload}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: manual}, spec: {<<: *workload, updateStrategy: {type: OnDelete}}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: plain}
  spec: {<<: *workload, serviceName: web, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: typed}, spec: {<<: *workload, updateStrategy: {type: RollingUpdate}}}
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: staged}, spec: {<<: *workload, updateStrategy: {rollingUpdate: {partition: 2}}}}
- {apiVersion: v1, kind: ReplicationController, metadata: {name: plain}, spec: {template: *template}}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: plain}
  spec: &job {template: {spec: &once {restartPolicy: Never, containers: *containers}}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: queue, labels: {team: a}}, spec: {<<: *job, parallelism: 1}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: race}, spec: {<<: *job, parallelism: 3, completions: 1}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: indexed}, spec: {<<: *job, completions: 3, completionMode: Indexed, backoffLimitPerIndex: 1}}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: manual}
  spec:
    manualSelector: true
    selector: {matchLabels: {job-name: mine}}
    podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}
    template: {metadata: {labels: {job-name: mine}}, spec: *once}
- {apiVersion: batch/v1, kind: CronJob, metadata: {name: plain}, spec: {schedule: "@daily", jobTemplate: {spec: {<<: *job, backoffLimit: 6}}}}
- {apiVersion: v1, kind: Service, metadata: {name: plain}, spec: {ports: [{name: a, port: 80}, {name: b, port: 81, targetPort: http}]}}
- {apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None, selector: {app: web}}}
- {apiVersion: v1, kind: Service, metadata: {name: bare}, spec: {clusterIP: None}}
- {apiVersion: v1, kind: Service, metadata: {name: single}, spec: {clusterIP: None, ipFamilyPolicy: SingleStack}}
- {apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: example.com}}
- {apiVersion: v1, kind: Service, metadata: {name: public}, spec: {type: LoadBalancer, sessionAffinity: ClientIP, ports: [{port: 80, nodePort: 30917}]}}
- {apiVersion: v1, kind: Endpoints, metadata: {name: outside}, subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: outside}, addressType: IPv4, endpoints: [{addresses: [10.0.0.1]}], ports: [{port: 80}]}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: empty}, addressType: IPv4}
- {apiVersion: v1, kind: Namespace, metadata: {name: plain}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {a: ""}, binaryData: {b: AA==}, immutable: false}
- {apiVersion: v1, kind: Secret, metadata: {name: plain}, data: {a: YQ==}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: plain}, automountServiceAccountToken: false}
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: plain}, spec: {hard: {pods: "10"}}}
- {apiVersion: v1, kind: LimitRange, metadata: {name: plain}, spec: {limits: [{type: Container, max: {cpu: "2"}, min: {memory: 1Mi}}]}}
- {apiVersion: v1, kind: LimitRange, metadata: {name: split}, spec: {limits: [{type: Container, max: {cpu: "2"}, default: {cpu: "1"}}]}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: plain}, spec: *claim}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: clone}, spec: {<<: *claim, dataSource: {kind: PersistentVolumeClaim, name: plain}}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: plain}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /srv}}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: csi}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a, volumeHandle: b}}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: plain}, provisioner: example.com/disk}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: plain}, spec: {}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: plain}, value: 0}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: plain}, handler: runc}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: plain}, spec: {maxUnavailable: 0, selector: {}}}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: plain}
  spec: &scaler {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: calm}
  spec:
    <<: *scaler
    behavior: {scaleDown: {stabilizationWindowSeconds: 600}}
    metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}]
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: plain}, spec: {egress: [{ports: [{port: 53}], to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: closed}, spec: {policyTypes: [Ingress, Egress]}}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: plain}, spec: {controller: example.com/a, parameters: {kind: A, name: a}}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: plain}
  spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: empty}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: plain}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: plain}
  roleRef: {kind: ClusterRole, name: view}
  subjects: [{kind: Group, name: a}, {kind: ServiceAccount, name: b, namespace: default}]
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: {name: plain}
  webhooks: &webhooks
    - name: a.example.com
      sideEffects: None
      admissionReviewVersions: [v1]
      clientConfig: {service: {namespace: default, name: hook}}
      rules: &rules [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings]}]
- {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: plain}, webhooks: *webhooks}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: plain}
  spec: {matchConstraints: {resourceRules: *rules}, validations: [{expression: "true"}]}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: plain}
  spec: {policyName: plain, validationActions: [Deny], matchResources: {}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: plains.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {kind: Plain, plural: plains}
    versions:
      - name: v1
        served: true
        storage: true
        additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .size}]
        schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}
- apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.plain.example.com}
  spec: {group: plain.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: api}}
- {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: plain}, spec: {priorityLevelConfiguration: {name: plain}}}
- apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: plain}
  spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaimTemplate
  metadata: {name: plain}
  spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
