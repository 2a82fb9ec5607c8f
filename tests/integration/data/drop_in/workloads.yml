---
# Written for kubernetes.core, with short names. The tests change only the collection's name.
- name: Use the plugins beside k8s and k8s_info
  hosts: localhost
  gather_facts: false
  collections: [kubernetes.core]
  module_defaults:
    group/kubernetes.core.k8s:
      validate_certs: true
    kubernetes.core.k8s:
      namespace: "{{ space }}"
  vars:
    hashed: {apiVersion: v1, kind: ConfigMap, metadata: {name: hashed}, data: {a: "1"}}
    template:
      metadata:
        labels: {app: web}
        annotations: {log: "started\nlistening\n"}
      spec:
        containers: [{name: app, image: "shop:1"}]
  tasks:
    - name: deploy
      k8s:
        wait: true
        wait_sleep: 1
        definition:
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec: {selector: {matchLabels: {app: web}}, template: "{{ template }}"}
          - {apiVersion: v1, kind: Pod, metadata: {name: shell}, spec: "{{ template.spec }}"}
    - name: build
      k8s:
        definition: "{{ lookup('kubernetes.core.kustomize', dir='overlay') }}"
    - name: hash
      k8s: {definition: "{{ hashed }}", append_hash: true}
    - name: look things up
      assert:
        that:
          - lookup('kubernetes.core.k8s', kind='ConfigMap', namespace=space, resource_name='built').data.colour == 'green'
          - >-
            query('kubernetes.core.k8s', kind='ConfigMap', namespace=space,
                  resource_name=hashed | kubernetes.core.k8s_config_resource_name) | length == 1
          - query('kubernetes.core.k8s', kind='Pod', namespace=space, label_selector='app=none', verbose=true) == []
          - lookup('kubernetes.core.k8s', cluster_info='version').kubernetes.major == '1'
    - name: describe the cluster
      k8s_cluster_info:
      register: cluster
      failed_when: >-
        cluster.apis['apps/v1'].Deployment != {'name': 'deployments', 'singular_name': 'deployment',
        'short_names': ['deploy'], 'categories': ['all'], 'namespaced': true, 'preferred': true}
        or cluster.apis['autoscaling/v1'].HorizontalPodAutoscaler.preferred or not cluster.connection.verify_ssl
    - name: scale up
      k8s_scale: {api_version: apps/v1, kind: Deployment, namespace: "{{ space }}", name: web, replicas: 2, wait_sleep: 1}
      register: scaled
      failed_when: scaled.result.spec.replicas != 2 or 'duration' not in scaled
    - name: patch
      k8s_json_patch:
        api_version: apps/v1
        kind: Deployment
        namespace: "{{ space }}"
        name: web
        patch: [{op: replace, path: /spec/template/spec/containers/0/image, value: "shop:2"}]
        wait: true
        wait_sleep: 1
      register: patched
      failed_when: patched.diff.after.spec.template.spec.containers[0].image != 'shop:2'
    - name: roll back
      k8s_rollback: {api_version: apps/v1, kind: Deployment, namespace: "{{ space }}", name: web}
      register: undone
      failed_when: >-
        not ansible_check_mode and undone.rollback_info[0].resources.spec.template.spec.containers[0].image != 'shop:1'
    - name: expose
      k8s_service: {namespace: "{{ space }}", name: web, selector: {app: web}, ports: [{port: 80}]}
      register: exposed
      failed_when: exposed.result.spec.ports[0].port != 80
    - name: read the log
      k8s_log: {api_version: apps/v1, kind: Deployment, namespace: "{{ space }}", name: web, tail_lines: 1}
      register: logged
      until: logged.log_lines == ['listening', '']
    - name: run a command
      k8s_exec: {namespace: "{{ space }}", pod: shell, command: "sh -c 'echo out; exit 3'"}
      register: ran
      failed_when: not ansible_check_mode and [ran.stdout_lines, ran.rc, ran.return_code] != [['out'], 3, 3]
    - name: wait for the answer
      k8s_exec: {namespace: "{{ space }}", pod: shell, command: echo ready}
      register: answer
      until: "'ready' in answer.stdout"
      vars:
        # As a module, which is how a task for another host runs.
        ansible_python_interpreter: "{{ other_python }}"
    - name: send a file
      k8s_cp: {namespace: "{{ space }}", pod: shell, state: to_pod, local_path: greeting.txt, remote_path: sent.txt}
    - name: fetch it
      k8s_cp: {namespace: "{{ space }}", pod: shell, state: from_pod, remote_path: sent.txt, local_path: fetched.txt}
    - name: taint
      k8s_taint: {name: "{{ node }}", taints: [{key: team, value: data, effect: PreferNoSchedule}]}
    - name: drain
      k8s_drain: {name: "{{ node }}", delete_options: {force: true, wait_timeout: 60, wait_sleep: 1}}
      register: drained
      failed_when: drained is not changed or 'marked unschedulable.' not in drained.result
