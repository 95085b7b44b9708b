web: &web
  apiVersion: apps/v1
  kind: Deployment
  metadata: { name: web }
  spec:
    template: &template
      metadata: &labelled { labels: { app: web } }
      spec: &podSpec { containers: [{ name: app, ports: [{ name: http, containerPort: 8080 }] }] }
service: &service
  apiVersion: v1
  kind: Service
  metadata: { name: web }
  spec: { selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] }
ingress: &ingress { apiVersion: networking.k8s.io/v1, kind: Ingress }
route: &route { apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: { name: shop } }
gateway: &gateway
  apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: { name: edge }
  spec: { listeners: [{ name: http, port: 80 }] }
class: &class { apiVersion: networking.k8s.io/v1, kind: IngressClass }
nginx:
  &nginx {
    <<: *class,
    metadata: { name: nginx, labels: { app.kubernetes.io/name: ingress-nginx } },
    spec: { controller: k8s.io/ingress-nginx },
  }
alb: &alb { <<: *class, metadata: { name: alb }, spec: { controller: ingress.k8s.aws/alb } }
autoMode: &autoMode { <<: *class, metadata: { name: alb }, spec: { controller: eks.amazonaws.com/alb } }
toWeb: &toWeb { service: { name: web, port: { number: 80 } } }
classless: &classless { <<: *ingress, metadata: { name: shop }, spec: { defaultBackend: *toWeb } }
onAlb: &onAlb { <<: *ingress, metadata: { name: shop }, spec: { ingressClassName: alb, defaultBackend: *toWeb } }
nginxController:
  &nginxController {
    <<: *web,
    metadata: { name: ingress-nginx, namespace: edge, labels: { app.kubernetes.io/name: ingress-nginx } },
    spec: { template: { spec: { containers: [{ name: app, args: ['--watch-ingress-without-class=false'] }] } } },
  }
cases:
  - name: a Service and a port that exist
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }] },
      }
    findings: []
  - name: a missing Service
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: api, port: { number: 80 } } } }] } }] },
      }
    findings:
      - 'warn: Ingress "shop" routes to Service "api", which is not in namespace "default"; correct the name or create it'
  - name: a Service under nearly that name
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web-svc, port: { number: 80 } } } }] } }] },
      }
    findings:
      - 'warn: Ingress "shop" routes to Service "web-svc", which is not in namespace "default", though "web" is; correct the name or create it'
  - name: a Service that an operator will make
    options: { ignoreServices: ['db-*'] }
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: db-rw, port: { number: 80 } } } }] } }] },
      }
    findings: []
  - name: state without Services proves no absence
    state:
      - *web
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }] },
      }
    findings: []
  - name: the targetPort in place of the port
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 8080 } } } }] } }] },
      }
    findings:
      - 'warn: Ingress "shop" routes to port 8080 of Service "web", which has only 80; use the Service''s port 80, not its targetPort'
  - name: ingress-nginx takes the targetPort
    state:
      - *service
      - {
          apiVersion: networking.k8s.io/v1,
          kind: IngressClass,
          metadata: { name: public },
          spec: { controller: k8s.io/ingress-nginx },
        }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec:
          {
            ingressClassName: public,
            rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 8080 } } } }] } }],
          },
      }
    findings: []
  - name: a port name that the Service lacks
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { name: http } } } }] } }] },
      }
    findings:
      - 'warn: Ingress "shop" routes to port "http" of Service "web", which has only 80; use the same port in both'
  - name: the Service loses the port
    state:
      - *service
      - {
          <<: *ingress,
          metadata: { name: shop },
          spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }] },
        }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 8080 }] } }
    findings:
      - 'warn: Ingress "shop" routes to port 80 of Service "web", which has only 8080; use the same port in both'
  - name: an ExternalName needs no port
    state:
      - { <<: *service, spec: { type: ExternalName, selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] } }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 443 } } } }] } }] },
      }
    findings: []
  - name: an action of the AWS Load Balancer Controller
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec:
          {
            rules:
              [{ http: { paths: [{ backend: { service: { name: redirect, port: { name: use-annotation } } } }] } }],
          },
      }
    findings: []
  - name: a controller's Ingress
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata:
          { name: shop, ownerReferences: [{ apiVersion: example.com/v1, kind: Database, name: db, controller: true }] },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: api, port: { number: 80 } } } }] } }] },
      }
    findings: []
  - name: a missing class
    state:
      - *service
      - {
          apiVersion: networking.k8s.io/v1,
          kind: IngressClass,
          metadata: { name: public },
          spec: { controller: example.com/ingress },
        }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec:
          {
            ingressClassName: nginx,
            rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }],
          },
      }
    findings:
      - 'warn: Ingress "shop" needs IngressClass "nginx", but the cluster has only "public"; correct the name or install its controller'
  - name: a class that is served without an object
    state:
      - *service
      - {
          apiVersion: networking.k8s.io/v1,
          kind: IngressClass,
          metadata: { name: public },
          spec: { controller: example.com/ingress },
        }
      - {
          <<: *ingress,
          metadata: { name: other },
          spec:
            {
              ingressClassName: edge,
              rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }],
            },
          status: { loadBalancer: { ingress: [{ ip: 192.0.2.1 }] } },
        }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec:
          {
            ingressClassName: edge,
            rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }],
          },
      }
    findings: []
  - name: a controller that needs no class
    state:
      - *service
      - {
          apiVersion: networking.k8s.io/v1,
          kind: IngressClass,
          metadata: { name: public },
          spec: { controller: example.com/ingress },
        }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec:
          {
            ingressClassName: contour,
            rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }],
          },
      }
    findings:
      - 'audit: Ingress "shop" needs IngressClass "contour", but the cluster has only "public"; correct the name or install its controller'
  - name: the annotation needs no class
    state:
      - *service
      - {
          apiVersion: networking.k8s.io/v1,
          kind: IngressClass,
          metadata: { name: public },
          spec: { controller: example.com/ingress },
        }
    object:
      {
        <<: *ingress,
        metadata: { name: shop, annotations: { kubernetes.io/ingress.class: gce } },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }] },
      }
    findings: []
  - name: no class and no default
    state:
      - *service
      - {
          apiVersion: networking.k8s.io/v1,
          kind: IngressClass,
          metadata: { name: public },
          spec: { controller: example.com/ingress },
        }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec: { rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }] },
      }
    findings:
      - 'audit: Ingress "shop" names no class and no IngressClass is the default, so controllers may ignore it; set ingressClassName, for which the cluster has only "public"'
  - name: a slip in the name of a TLS Secret
    state:
      - *service
      - { apiVersion: v1, kind: Secret, metadata: { name: shop-cert } }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec:
          {
            tls: [{ secretName: shop-certs }],
            rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }],
          },
      }
    findings:
      - 'warn: Ingress "shop" needs Secret "shop-certs" for TLS, which is not in namespace "default", though "shop-cert" is; correct the name or create it'
  - name: a TLS Secret that is yet to be issued
    state:
      - *service
      - { apiVersion: v1, kind: Secret, metadata: { name: shop-cert } }
    object:
      {
        <<: *ingress,
        metadata: { name: shop },
        spec:
          {
            tls: [{ secretName: web-tls }],
            rules: [{ http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }],
          },
      }
    findings: []
  - name: an HTTPRoute that works
    state:
      - *service
      - *gateway
    object: { <<: *route, spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] } }
    findings: []
  - name: an HTTPRoute to a missing port
    state:
      - *service
      - *gateway
    object:
      { <<: *route, spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 8080 }] }] } }
    findings:
      - 'warn: HTTPRoute "shop" routes to port 8080 of Service "web", which has only 80; use the Service''s port 80, not its targetPort'
  - name: a backend of another kind
    state:
      - *service
      - *gateway
    object:
      {
        <<: *route,
        spec:
          {
            parentRefs: [{ name: edge }],
            rules: [{ backendRefs: [{ name: bucket, group: example.com, kind: Bucket }] }],
          },
      }
    findings: []
  - name: a backend without weight
    state:
      - *service
      - *gateway
    object:
      {
        <<: *route,
        spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: canary, port: 80, weight: 0 }] }] },
      }
    findings: []
  - name: the Gateway's namespace is left out
    state:
      - *service
      - { <<: *gateway, metadata: { name: edge, namespace: infra }, spec: { listeners: [{ name: http, port: 80 }] } }
    object: { <<: *route, spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] } }
    findings:
      - 'warn: HTTPRoute "shop" needs Gateway "edge", which is not in namespace "default", though another namespace has one; correct the name or the namespace in parentRefs'
  - name: a namespace that may not have been read
    state:
      - *service
      - *gateway
    object:
      {
        <<: *route,
        spec:
          {
            parentRefs: [{ name: edge, namespace: infra }],
            rules: [{ backendRefs: [{ name: web, namespace: shop, port: 80 }] }],
          },
      }
    findings: []
  - name: a listener that does not exist
    state:
      - *service
      - *gateway
    object:
      {
        <<: *route,
        spec: { parentRefs: [{ name: edge, sectionName: https }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] },
      }
    findings:
      - 'warn: HTTPRoute "shop" will get no traffic from Gateway "edge", which has no listener "https", only "http" on 80; correct sectionName or port'
  - name: a listener for its own namespace only
    state:
      - *service
      - { <<: *gateway, metadata: { name: edge, namespace: infra }, spec: { listeners: [{ name: http, port: 80 }] } }
    object:
      {
        <<: *route,
        spec: { parentRefs: [{ name: edge, namespace: infra }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] },
      }
    findings:
      - 'warn: HTTPRoute "shop" will get no traffic from Gateway "edge", which allows no routes from namespace "default"; widen the listener''s allowedRoutes'
  - name: a listener for all namespaces
    state:
      - *service
      - {
          <<: *gateway,
          metadata: { name: edge, namespace: infra },
          spec: { listeners: [{ name: http, port: 80, allowedRoutes: { namespaces: { from: All } } }] },
        }
    object:
      {
        <<: *route,
        spec: { parentRefs: [{ name: edge, namespace: infra }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] },
      }
    findings: []
  - name: a hostname under the wildcard
    state:
      - *service
      - {
          <<: *gateway,
          metadata: { name: edge },
          spec: { listeners: [{ name: http, port: 80, hostname: '*.example.com' }] },
        }
    object:
      {
        <<: *route,
        spec:
          {
            hostnames: [a.b.example.com],
            parentRefs: [{ name: edge }],
            rules: [{ backendRefs: [{ name: web, port: 80 }] }],
          },
      }
    findings: []
  - name: a hostname beside the wildcard
    state:
      - *service
      - {
          <<: *gateway,
          metadata: { name: edge },
          spec: { listeners: [{ name: http, port: 80, hostname: '*.example.com' }] },
        }
    object:
      {
        <<: *route,
        spec:
          {
            hostnames: [example.com],
            parentRefs: [{ name: edge }],
            rules: [{ backendRefs: [{ name: web, port: 80 }] }],
          },
      }
    findings:
      - 'warn: HTTPRoute "shop" will get no traffic from Gateway "edge", which serves the hostname *.example.com, not example.com; make the hostnames match'
  - name: a grant for the route
    state:
      - {
          <<: *service,
          metadata: { name: web, namespace: shop },
          spec: { selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - *gateway
      - {
          apiVersion: gateway.networking.k8s.io/v1beta1,
          kind: ReferenceGrant,
          metadata: { name: routes, namespace: shop },
          spec: { from: [{ kind: HTTPRoute, namespace: default }], to: [{ kind: Service }] },
        }
    object:
      {
        <<: *route,
        spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, namespace: shop, port: 80 }] }] },
      }
    findings: []
  - name: a grant for another namespace
    state:
      - {
          <<: *service,
          metadata: { name: web, namespace: shop },
          spec: { selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - *gateway
      - {
          apiVersion: gateway.networking.k8s.io/v1beta1,
          kind: ReferenceGrant,
          metadata: { name: routes, namespace: shop },
          spec: { from: [{ kind: HTTPRoute, namespace: other }], to: [{ kind: Service }] },
        }
    object:
      {
        <<: *route,
        spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, namespace: shop, port: 80 }] }] },
      }
    findings:
      - 'warn: HTTPRoute "shop" may not route to Service "web" in namespace "shop", as no ReferenceGrant there allows it; add one for the HTTPRoutes of "default"'
  - name: no class where the only controller wants one
    state:
      - *service
      - *nginx
      - *nginxController
    object: *classless
    findings:
      - 'warn: Ingress "shop" names no class and no IngressClass is the default, so it is likely to be ignored; set ingressClassName, for which the cluster has only "nginx"'
  - name: no class where the controller is told to serve it
    state:
      - *service
      - *nginx
      - {
          <<: *web,
          metadata: { name: ingress-nginx, namespace: edge, labels: { app.kubernetes.io/name: ingress-nginx } },
          spec: { template: { spec: { containers: [{ name: app, args: ['--watch-ingress-without-class=true'] }] } } },
        }
    object: *classless
    findings:
      - 'audit: Ingress "shop" names no class and no IngressClass is the default, so controllers may ignore it; set ingressClassName, for which the cluster has only "nginx"'
  - name: no class where the controller's flags were not read
    state:
      - *service
      - *nginx
    object: *classless
    findings:
      - 'audit: Ingress "shop" names no class and no IngressClass is the default, so controllers may ignore it; set ingressClassName, for which the cluster has only "nginx"'
  - name: no class beside GKE's own controller
    state:
      - *service
      - *nginx
      - *nginxController
      - {
          <<: *web,
          metadata:
            { name: l7-default-backend, namespace: edge, labels: { app.kubernetes.io/name: l7-default-backend } },
          spec: { template: { spec: { containers: [{ name: app, args: [] }] } } },
        }
    object: *classless
    findings:
      - 'audit: Ingress "shop" names no class and no IngressClass is the default, so controllers may ignore it; set ingressClassName, for which the cluster has only "nginx"'
  - name: no class where another such Ingress is served
    state:
      - *service
      - *nginx
      - *nginxController
      - {
          <<: *ingress,
          metadata: { name: blog },
          spec: { defaultBackend: *toWeb },
          status: { loadBalancer: { ingress: [{ ip: 192.0.2.1 }] } },
        }
    object: *classless
    findings: []
  - name: an ALB to a ClusterIP Service
    state:
      - *service
      - *alb
    object: *onAlb
    findings:
      - 'warn: Ingress "shop" routes to Service "web", which lacks the node port that an ALB needs by default; set alb.ingress.kubernetes.io/target-type to ip, or use a NodePort Service'
  - name: the ClusterIP Service arrives after the ALB
    state:
      - *alb
      - *onAlb
    object: *service
    findings:
      - 'warn: Ingress "shop" routes to Service "web", which lacks the node port that an ALB needs by default; set alb.ingress.kubernetes.io/target-type to ip, or use a NodePort Service'
  - name: an ALB to a NodePort Service
    state:
      - { <<: *service, spec: { type: NodePort, ports: [{ port: 80 }] } }
      - *alb
    object: *onAlb
    findings: []
  - name: an ALB that targets Pods
    state:
      - *service
      - *alb
    object:
      {
        <<: *ingress,
        metadata: { name: shop, annotations: { alb.ingress.kubernetes.io/target-type: ip } },
        spec: { ingressClassName: alb, defaultBackend: *toWeb },
      }
    findings: []
  - name: the Service's target type counts first
    state:
      - { <<: *service, metadata: { name: web, annotations: { alb.ingress.kubernetes.io/target-type: ip } } }
      - *alb
    object:
      {
        <<: *ingress,
        metadata: { name: shop, annotations: { alb.ingress.kubernetes.io/target-type: instance } },
        spec: { ingressClassName: alb, defaultBackend: *toWeb },
      }
    findings: []
  - name: a controller that targets Pods by default
    state:
      - *service
      - *alb
      - {
          <<: *web,
          metadata: { name: aws, namespace: edge, labels: { app.kubernetes.io/name: aws } },
          spec: { template: { spec: { containers: [{ name: app, args: ['--default-target-type=ip'] }] } } },
        }
    object: *onAlb
    findings: []
  - name: an ALB controller whose flags were not read
    state:
      - *service
      - {
          <<: *class,
          metadata: { name: alb, labels: { app.kubernetes.io/name: aws } },
          spec: { controller: ingress.k8s.aws/alb },
        }
    object: *onAlb
    findings: []
  - name: a class whose parameters may set the target type
    state:
      - *service
      - {
          <<: *class,
          metadata: { name: alb },
          spec: { controller: ingress.k8s.aws/alb, parameters: { kind: IngressClassParams, name: alb } },
        }
    object: *onAlb
    findings: []
  - name: EKS Auto Mode targets Pods by default
    state:
      - *service
      - *autoMode
    object: *onAlb
    findings: []
  - name: EKS Auto Mode told to target Nodes
    state:
      - *service
      - *autoMode
    object:
      {
        <<: *ingress,
        metadata: { name: shop, annotations: { alb.ingress.kubernetes.io/target-type: instance } },
        spec: { ingressClassName: alb, defaultBackend: *toWeb },
      }
    findings:
      - 'warn: Ingress "shop" routes to Service "web", which lacks the node port that the target type "instance" needs; set alb.ingress.kubernetes.io/target-type to ip, or use a NodePort Service'
  - name: another vendor's class named alb
    state:
      - *service
      - { <<: *class, metadata: { name: alb }, spec: { controller: example.com/alb } }
    object: *onAlb
    findings: []
  - name: GKE with endpoint groups turned off
    state:
      - { <<: *service, metadata: { name: web, annotations: { cloud.google.com/neg: '{"ingress": false}' } } }
    object:
      {
        <<: *ingress,
        metadata: { name: shop, annotations: { kubernetes.io/ingress.class: gce } },
        spec: { defaultBackend: *toWeb },
      }
    findings:
      - 'warn: Ingress "shop" routes to Service "web", which lacks the node port that GKE needs without a network endpoint group; turn on ingress in cloud.google.com/neg, or use a NodePort Service'
  - name: GKE may turn on endpoint groups by itself
    state:
      - *service
    object:
      {
        <<: *ingress,
        metadata: { name: shop, annotations: { kubernetes.io/ingress.class: gce } },
        spec: { defaultBackend: *toWeb },
      }
    findings: []
