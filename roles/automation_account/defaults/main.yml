---
# meta/argument_specs.yml describes each variable. Required: automation_account_name and automation_account_namespace.
automation_account_access: read
automation_account_read_secrets: false
automation_account_return_token: false
automation_account_state: present
automation_account_wait: true
automation_account_wait_timeout: 60
automation_account_adopt: false
