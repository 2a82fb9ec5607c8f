---
name: shop
prune: true
deny: [data-loss]
units:
  base: {src: base/}
  web: {src: web/}
  blog:
    chart_ref: chart
    namespace: shop
    values: {tag: "{{ tag | default('1.27') }}"}
    needs: [web]
