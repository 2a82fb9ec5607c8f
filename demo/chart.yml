---
- name: Roll out a chart
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install or upgrade the blog
      kubeplan.core.helm_managed:
        name: blog
        namespace: shop
        chart_ref: chart
        values:
          tag: "{{ tag | default('1.27') }}"
