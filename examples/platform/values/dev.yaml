domain: dev.example.com
logLevel: debug
