# The study's folder. The coordinator writes it, and the workers read their ticket from it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uphill-results
  labels:
    app.kubernetes.io/component: results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
---
# An idle pod to copy the study's files in and its results out, whether the others run or not.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: uphill-results
  labels:
    app.kubernetes.io/component: results
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: results
  template:
    metadata:
      labels:
        app.kubernetes.io/component: results
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: results
          image: uphill
          command: [sleep, infinity]
          resources:
            requests: { cpu: 10m, memory: 16Mi }
            limits: { cpu: 1, memory: 256Mi }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: uphill-results }
