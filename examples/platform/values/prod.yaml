domain: "{{REGION}}.example.com"
replicas: 3
resources:
  requests: {cpu: 500m}
service: {type: LoadBalancer}
