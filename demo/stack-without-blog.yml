---
name: shop
prune: true
deny: [data-loss]
units:
  base: {src: base/}
  web: {src: web/}
