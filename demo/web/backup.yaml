---
apiVersion: demo.example.com/v1
kind: Backup
metadata:
  name: nightly
  namespace: shop
spec:
  schedule: 0 3 * * *
  keepDays: 14
