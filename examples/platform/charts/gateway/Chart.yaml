apiVersion: v2
name: gateway
version: 1.0.0
description: A web server that answers for a domain
