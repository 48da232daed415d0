image: nginxinc/nginx-unprivileged:1.27
replicas: 1
domain: example.com
logLevel: warn
resources: {}
service: {type: ClusterIP}
