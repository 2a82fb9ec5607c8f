---
# Written for kubernetes.core, in the idioms that playbooks use. The tests change only the collection's name.
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/kubernetes.core.k8s:
      namespace: "{{ space }}"
  vars:
    settings: &settings
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings}
  tasks:
    - name: shorthand
      kubernetes.core.k8s: name={{ space }} api_version=v1 kind=Namespace state=present
      register: made
      failed_when: made.result.status.phase != 'Active'
    - name: create
      kubernetes.core.k8s:
        definition: {<<: *settings, data: {a: "1", b: "1"}}
    - name: merge keeps a dropped key
      kubernetes.core.k8s:
        inline: {<<: *settings, data: {a: "2"}}
      register: merged
      failed_when: merged.result.data.b != '1' or merged.diff.after.data.a != '2'
    - name: unchanged, from text
      kubernetes.core.k8s:
        resource_definition: "{{ settings | to_nice_yaml }}"
    - name: null removes under merge_type
      kubernetes.core.k8s:
        api: v1
        kind: ConfigMap
        name: settings
        merge_type: merge
        definition: {data: {b: null, c: "1"}}
        hidden_fields: [metadata.managedFields, data.a]
    - name: previewed update
      kubernetes.core.k8s:
        definition: {<<: *settings, data: {a: "3"}}
      check_mode: true
    - name: force
      kubernetes.core.k8s:
        definition: {<<: *settings, data: {only: "1"}}
        force: yes
    - name: patched
      kubernetes.core.k8s:
        state: patched
        kind: ConfigMap
        name: settings
        definition:
          metadata:
            labels: {team: shop}
    - name: patched but missing
      kubernetes.core.k8s: {state: patched, kind: ConfigMap, name: nowhere, definition: {data: {a: "1"}}}
    - name: apply, then drop a key
      kubernetes.core.k8s:
        apply: true
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: applied}, data: "{{ item }}"}
      loop: [{a: "1", b: "1"}, {a: "1"}]
    - name: server-side apply and its conflicts
      kubernetes.core.k8s:
        apply: true
        server_side_apply: {field_manager: "{{ item.by }}", force_conflicts: "{{ item.force }}"}
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: contested}, data: {a: "{{ item.by }}"}}
      loop: [{by: first, force: false}, {by: second, force: false}, {by: second, force: true}]
      register: contested
      failed_when: contested is failed and (contested.reason != 'Conflict' or 'conflict' not in contested.msg)
    - name: secret
      kubernetes.core.k8s:
        definition: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: sesame}}
      register: login
      failed_when: login.result.data.password | b64decode != 'sesame'
    - name: append_hash
      kubernetes.core.k8s:
        append_hash: true
        definition:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: hashed}, data: {a: "é<&>"}}
          - {apiVersion: v1, kind: Secret, metadata: {name: hashed}, type: Opaque, data: {a: MQ==}}
      register: hashed
    - name: generate_name
      kubernetes.core.k8s:
        generate_name: random-
        definition: {apiVersion: v1, kind: ConfigMap}
      register: generated
      failed_when: generated.result.metadata.name is not match('random-.....$')
    - name: from_yaml_all
      kubernetes.core.k8s:
        definition: "{{ lookup('template', 'pair.yml.j2') | from_yaml_all }}"
      register: pair
      failed_when: pair.result.results | map(attribute='method') | list != ['create', 'create']
    - name: templates
      kubernetes.core.k8s:
        template:
          - pair.yml.j2
          - {path: brackets.yml.j2, variable_start_string: "[[", variable_end_string: "]]"}
    - name: label_selectors filter the input
      kubernetes.core.k8s:
        definition: "{{ lookup('template', 'pair.yml.j2') }}"
        label_selectors: ["side in (left, middle)"]
      vars: {prefix: filtered}
    - name: a typed list
      kubernetes.core.k8s:
        definition: {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: listed-1}}, {metadata: {name: listed-2}}]}
    - name: src and wait_condition
      kubernetes.core.k8s:
        src: web.yml
        wait: yes
        wait_sleep: 1
        wait_timeout: "30"
        wait_condition: {type: Progressing, status: True, reason: NewReplicaSetAvailable}
      register: web
      failed_when: web.duration is not number or web.result.status.observedGeneration != 1
    - name: strategic merge
      kubernetes.core.k8s:
        kind: Deployment
        name: web
        definition:
          spec:
            template:
              spec:
                containers: [{name: app, env: [{name: B, value: "2"}]}]
    - name: wait times out
      kubernetes.core.k8s:
        kind: Deployment
        api_version: apps/v1
        name: web
        wait: true
        wait_sleep: 1
        wait_timeout: 1
        wait_condition: {type: Never}
      register: waited
      failed_when: "'Timed out waiting on resource' not in waited.msg or waited.result.kind != 'Deployment'"
    - name: an object read back and written again
      kubernetes.core.k8s:
        definition: "{{ login.result | combine({'metadata': {'name': 'copy', 'labels': {'copied': 'yes'}}}) }}"
      register: copied

    - name: refusals
      kubernetes.core.k8s:
        definition: "{{ item.definition }}"
        impersonate_user: "{{ item.user | default(omit) }}"
      register: refused
      failed_when: refused is not failed or item.words | reject('in', refused.msg) | list | length > 0
      loop:
        - words: [Failed to find exact match for example.com/v1.Nope]
          definition: {apiVersion: example.com/v1, kind: Nope, metadata: {name: x}}
        - words: [not found, NotFound, Failed to create object]
          definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: nowhere}}
        - words: [field is immutable, Failed to patch object]
          definition: {apiVersion: v1, kind: Secret, metadata: {name: login}, type: other/type}
        - words: [Invalid value, '"code":422', Failed to create object]
          definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: Bad_Name}}
        - words: [Forbidden, is forbidden, "403", Failed to retrieve requested object]
          definition: *settings
          user: nobody
    - name: continue_on_error
      kubernetes.core.k8s:
        continue_on_error: true
        definition:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: Bad_Name}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: survivor}}
    - name: one object listed twice
      kubernetes.core.k8s:
        definition: "{{ [settings | combine({'metadata': {'name': 'twice'}})] * 2 }}"
      register: twice
      failed_when: twice.result.results | map(attribute='changed') | list != [true, false]
    - name: ask for a permission
      kubernetes.core.k8s:
        definition:
          apiVersion: authorization.k8s.io/v1
          kind: SelfSubjectAccessReview
          spec:
            resourceAttributes: {verb: get, resource: pods}
      register: review
      failed_when: not review.result.status.allowed
    - name: an unknown field is a warning
      kubernetes.core.k8s:
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: sloppy}, bogus: 1}

    - name: info by name
      kubernetes.core.k8s_info: {kind: Deployment, name: web}
      register: seen
      until: seen.resources[0].status.observedGeneration == seen.resources[0].metadata.generation
      delay: 1
    - name: info by selectors
      kubernetes.core.k8s_info:
        kind: configmaps
        label_selectors: [side = left]
        field_selectors: metadata.name!=filtered-left
        hidden_fields: [data]
    - name: info of a Secret
      kubernetes.core.k8s_info: {api_version: v1, kind: Secret, name: login}
    - name: info waits
      kubernetes.core.k8s_info:
        kind: Deployment
        label_selectors: []
        wait: true
        wait_condition: {type: Available, status: "True"}
    - name: info waits in vain
      kubernetes.core.k8s_info: {kind: Deployment, name: web, wait: true, wait_timeout: 1, wait_sleep: 1, wait_condition: {type: Never}}
      register: vain
      failed_when: "'Failed to gather information about Deployment(s) even after waiting for' not in vain.msg"
    - name: info finds nothing
      kubernetes.core.k8s_info: {kind: "{{ item }}", name: nowhere}
      loop: [Pod, Nope]
      register: nothing
      failed_when: nothing.resources or nothing.api_found != (item == 'Pod')

    - name: delete
      kubernetes.core.k8s: {state: absent, kind: ConfigMap, name: settings, wait: true}
      loop: [there, gone]
    - name: delete with a precondition
      kubernetes.core.k8s:
        state: absent
        kind: Secret
        name: login
        delete_options: {preconditions: {uid: "{{ item }}"}, propagationPolicy: Background, gracePeriodSeconds: 0}
      loop: [another, "{{ login.result.metadata.uid }}"]
      register: guarded
      failed_when: guarded is failed and guarded.reason != 'Conflict'
    - name: delete by selector
      kubernetes.core.k8s: {state: absent, kind: ConfigMap, label_selectors: [side=left]}
    - name: delete_all
      kubernetes.core.k8s: {state: absent, kind: Secret, delete_all: true}
    - name: delete from src
      kubernetes.core.k8s: {state: absent, src: web.yml}
    - name: what is left
      kubernetes.core.k8s_info: {kind: ConfigMap}
