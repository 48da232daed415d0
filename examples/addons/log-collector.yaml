# The failing add-on of examples/demo.
apiVersion: v1
kind: ConfigMap
metadata: {name: log-collector}
data: {cluster: "{{CLUSTER_NAME}}"}
---
apiVersion: v1
kind: Service
metadata: {name: log-collector}
spec:
  type: NodePort
  selector: {app: log-collector}
  ports: [{port: 24224, nodePort: 24224}]
