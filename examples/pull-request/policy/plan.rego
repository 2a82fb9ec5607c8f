# A team's own rules, on the JSON report: conftest test --policy policy plan.json
package main

import rego.v1

# A rule on fields.
deny contains message if {
	some task in input.tasks
	some object in task.objects
	some change in object.changes
	endswith(change.path, "].image")
	change.op != "remove"
	not startswith(change.after, "registry.example.com/")
	message := sprintf("%s %s: %s is not from our registry", [object.kind, object.name, change.after])
}

# A rule on risks.
deny contains message if {
	some risk in input.risks
	risk.rule == "rbac"
	contains(risk.message, "ClusterRole cluster-admin ")
	message := sprintf("%s %s: nobody gets cluster-admin", [risk.kind, risk.name])
}

# What the report does not show cannot be checked.
deny contains "the preview failed or did not finish" if input.status == "error"

deny contains message if {
	some task in input.tasks
	incomplete(task)
	message := sprintf("the report does not show all of task %q", [task.name])
}

deny contains message if {
	some entry in input.uncovered
	message := sprintf("no plan shows what task %q does", [entry.task])
}

incomplete(task) if {
	task.changed
	task.hidden != null
}

incomplete(task) if task.shortened

incomplete(task) if task.summary.unknown > 0
