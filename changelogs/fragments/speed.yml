---
minor_changes:
  - Tasks on the controller share their connections through a helper process that lasts as long as the run.
    ``KUBEPLAN_KEEP_CONNECTIONS=false`` turns it off.
  - A task that creates one object writes it without a dry run first. If the server refuses a lone
    CustomResourceDefinition, the task now fails as its preview does, with no ``plan``.
  - A run exits sooner.
bugfixes:
  - A name in ``impersonate_user`` or ``impersonate_groups`` is sent as UTF-8, and one with a line break is refused
    with a clear message.
