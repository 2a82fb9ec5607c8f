minor_changes:
  - k8s_managed - ``hand_managers`` takes globs, and what an unknown manager added is listed under ``undeclared``.
  - k8s_managed - taking an object from a kubectl ApplySet draws a warning.
bugfixes:
  - k8s_managed - what people add with a console, ``oc``, ``k9s`` or ``kubectl.exe`` is drift, and is removed from an object that is ours.
  - k8s_managed - a field that ``OpenAPI-Generator`` adds after adoption stays, since operators share that name with kubernetes.core.
  - k8s_managed - adopting an object that has no ``managedFields`` removes nothing, since a controller's fields cannot be told from the rest.
  - k8s_managed - a run no longer claims the fields that another applier holds on a shared object, which broke the next upgrade by Helm 4.
  - k8s_managed - fields written in another API version keep their author, and a list follows the keys of its upgraded CRD.
  - k8s_managed - immutable fields and fields that exclude each other are found by dry runs, whatever the server's wording.
  - k8s_managed - a change that another object of the same input allows, such as a claim that grows with its StorageClass, is no longer refused.
  - k8s_managed - what admission merges into a new Pod is no drift, and a replacement's plan shows the object that the server would make.
  - k8s_managed - an empty item in ``imagePullSecrets`` no longer costs a write on every run.
  - k8s_managed - a long list without keys is compared in near-linear time.
