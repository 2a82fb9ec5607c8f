---
bugfixes:
  - k8s_managed - the time no longer grows with the square of the number of Secrets when a preview meets them in a
    second task, or when many fail under ``continue_on_error``.
  - k8s_managed - a preview reads an earlier task's CRD once, not for each object of that kind.
  - k8s_managed - changing many items of one keyed list takes time in proportion to their number.
