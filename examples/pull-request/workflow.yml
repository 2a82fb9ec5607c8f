---
# GitHub Actions: save as .github/workflows/kubernetes.yml, and the rest of this folder at the repository's root.
# Add the secret KUBECONFIG_TEXT, and give the environment `production` required reviewers: they are the approval.
name: Kubernetes

"on": pull_request

env:
  ANSIBLE_CALLBACKS_ENABLED: kubeplan.core.plan
  KUBECONFIG: cluster.kubeconfig
  GH_TOKEN: ${{ github.token }}
  PULL_REQUEST: ${{ github.event.pull_request.number }}

jobs:
  preview:
    # Needs ansible-core, this collection, conftest and gh.
    runs-on: self-hosted
    permissions:
      contents: read
      pull-requests: write
    outputs:
      status: ${{ steps.plan.outputs.status }}
    steps:
      - uses: actions/checkout@v4

      - name: Preview
        id: plan
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_TEXT }}
          KUBEPLAN_REPORT: plan.md,plan.html,plan.json
        run: |
          trap 'rm -f "$KUBECONFIG"' EXIT
          (umask 077 && printenv KUBECONFIG_TEXT > "$KUBECONFIG")
          ansible-playbook site.yml --check --diff
          sed -n '1s/.*\(status=[a-z_]*\).*/\1/p' plan.md >> "$GITHUB_OUTPUT"

      - name: Comment, also on what was refused
        if: ${{ !cancelled() }}
        run: gh pr comment "$PULL_REQUEST" --body-file plan.md

      - name: Keep the whole plan, for reviewers who need more than the comment
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: plan-page
          path: plan.html

      - name: Check our own policies
        run: conftest test --policy policy plan.json

      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: plan.json

  apply:
    needs: preview
    if: needs.preview.outputs.status == 'changes'
    environment: production
    runs-on: self-hosted
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4

      - uses: actions/download-artifact@v4
        with:
          name: plan

      - name: Apply what was approved, or nothing
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_TEXT }}
          KUBEPLAN_EXPECT_REPORT: plan.json
          KUBEPLAN_REPORT: applied.md
        run: |
          trap 'rm -f "$KUBECONFIG"' EXIT
          (umask 077 && printenv KUBECONFIG_TEXT > "$KUBECONFIG")
          ansible-playbook site.yml --diff

      - name: Comment on the outcome
        if: ${{ !cancelled() }}
        run: gh pr comment "$PULL_REQUEST" --body-file applied.md
