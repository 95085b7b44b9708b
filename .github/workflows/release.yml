name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      version: ${{ steps.names.outputs.version }}
      image: ${{ steps.names.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Compare the tag with the version
        id: names
        run: |
          version=${GITHUB_REF_NAME#v}
          for found in "$(node -p 'require("./package.json").version')" \
            "$(sed -n 's/^version: //p' charts/plimsoll/Chart.yaml)" \
            "$(sed -n 's/^appVersion: //p' charts/plimsoll/Chart.yaml)"; do
            if [ "$found" != "$version" ]; then
              echo "::error::The tag is $GITHUB_REF_NAME, but package.json or Chart.yaml has the version $found."
              exit 1
            fi
          done
          echo "version=$version" >> "$GITHUB_OUTPUT"
          # The name of an image must be in lower case.
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_OUTPUT"

  ci:
    needs: version
    uses: ./.github/workflows/ci.yml

  image:
    needs: [version, ci]
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write
    env:
      TAGGED: ${{ needs.version.outputs.image }}:${{ needs.version.outputs.version }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build the image and start it once
        run: |
          docker build --tag "$TAGGED" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" .
          test "v$(docker run --rm "$TAGGED" --version)" = "$GITHUB_REF_NAME"
      - name: Push the image
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$TAGGED"

  chart:
    needs: [version, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ needs.version.outputs.image }}
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Package the chart with the published image as its default
        run: |
          sed -i -e "s|^  repository: plimsoll$|  repository: $IMAGE|" -e '/# No image is published/d' \
            charts/plimsoll/values.yaml
          helm package charts/plimsoll
          helm template plimsoll "plimsoll-$VERSION.tgz" --namespace plimsoll | grep -F "$IMAGE:$VERSION"
      - name: Give both architectures one tag, then push the chart
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$VERSION" "$IMAGE:$VERSION-amd64" "$IMAGE:$VERSION-arm64"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          helm push "plimsoll-$VERSION.tgz" "oci://$IMAGE/charts"

  # Last, because npm never takes a version a second time.
  package:
    needs: chart
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      # For the provenance statement.
      id-token: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: '24'
          registry-url: https://registry.npmjs.org
          package-manager-cache: false
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - name: Pack
        # npm accepts provenance only for a package that names the repository which built it.
        run: |
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm pack
      - run: npm publish ./*.tgz --provenance --access public
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
