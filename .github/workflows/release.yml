name: Release

on:
  workflow_dispatch:
    inputs:
      registry:
        description: What goes before each image's name, as HOST/NAME. Needed to push
        type: string
      owner:
        description: The OpenReward account that holds the environments
        type: string
      push:
        description: Push the images, and commit the pin, which deploys it
        type: boolean
        default: false

permissions:
  contents: write
  packages: write

concurrency: release

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      REGISTRY: ${{ inputs.registry }}
    steps:
      - uses: actions/checkout@v4
      - run: ./dev setup
      - name: Log in to the registry
        if: inputs.push
        env:
          TOKEN: ${{ secrets.REGISTRY_TOKEN || github.token }}
        run: |
          # With no host, docker would send the token to its default registry.
          host=${REGISTRY%%/*}
          docker login "${host:?is needed to push: give the registry input}" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
      - name: Build, audit, play, tag and pin
        env:
          OWNER: ${{ inputs.owner }}
          PUSH: ${{ inputs.push && '--push' || '' }}
        run: |
          export PATH="$PWD/.venv/bin:$PWD/.tools/bin:$PATH"
          invoke release ${REGISTRY:+--registry "$REGISTRY"} ${OWNER:+--owner "$OWNER"} ${PUSH:+"$PUSH"}
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/wheels
      - name: Commit the pin
        if: inputs.push
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR@users.noreply.github.com"
          git commit --all --message "Pin the sandbox images of ${GITHUB_SHA::12}"
          git push
