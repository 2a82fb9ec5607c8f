---
# Each has a default that Kubernetes adds from 1.35 on, and that 1.34 adds behind a feature gate.
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: plain}
  spec:
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "shop:1"}]}}
- apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicy
  metadata: {name: plain}
  spec:
    reinvocationPolicy: Never
    matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [things]}]}
    mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'remove', path: '/spec'}]"}}]
- apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicyBinding
  metadata: {name: plain}
  spec: {policyName: plain, matchResources: {}}
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaimTemplate
  metadata: {name: tolerant}
  spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu, tolerations: [{key: hot, value: a}]}}]}}}
- apiVersion: resource.k8s.io/v1alpha3
  kind: DeviceTaintRule
  metadata: {name: plain}
  spec: {taint: {key: hot, effect: NoSchedule}}
