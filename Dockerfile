FROM node:24-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY LICENSE tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build -- --clean && rm dist/.build.json

# The bundle holds its dependencies, so the image has no node_modules.
FROM gcr.io/distroless/nodejs24-debian13:nonroot
LABEL org.opencontainers.image.title="plimsoll" \
      org.opencontainers.image.description="A Kubernetes admission webhook that tells you whether a workload can run" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /build/dist /app
ENV NODE_ENV=production
# Otherwise glibc keeps what each of V8's compiler and collector threads has freed.
ENV MALLOC_ARENA_MAX=1
# A number, because the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
EXPOSE 8443 8080
ENTRYPOINT ["/nodejs/bin/node", "/app/main.js"]
CMD ["serve"]
