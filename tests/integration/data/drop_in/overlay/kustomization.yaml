---
configMapGenerator:
  - name: built
    literals: [colour=green]
generatorOptions:
  disableNameSuffixHash: true
