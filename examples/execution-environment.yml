---
# In the checkout:
#   ansible-galaxy collection build --output-path examples
#   ansible-builder build --file examples/execution-environment.yml --tag kubeplan-ee
version: 3

images:
  base_image:
    name: rockylinux:9

dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core
  ansible_runner:
    package_pip: ansible-runner
  # The Python libraries come from the collection's own meta/execution-environment.yml.
  galaxy:
    collections:
      - name: tarballs/kubeplan-core-0.2.0.tar.gz
        type: file

additional_build_files:
  - src: kubeplan-core-*.tar.gz
    dest: tarballs

additional_build_steps:
  # Each job starts in a new container, where it would compile the collection again.
  append_final:
    - RUN $PYCMD -m compileall -q /usr/share/ansible/collections/ansible_collections/kubeplan/core/plugins
