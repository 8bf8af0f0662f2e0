# Fails a merge request that changes an enforced entry without recording it, or without its ceremony.
#
# Add this job to .gitlab-ci.yml, and fill in CONFORMANCE_GIT.
conformance:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # The git URL of conformance, as in the `conformance` dependency in Cargo.toml.
    CONFORMANCE_GIT: ""
    # The ceremonies are judged from the commits since the target branch.
    GIT_DEPTH: "0"
  before_script:
    - |
      releases=https://github.com/cargo-bins/cargo-binstall/releases/latest/download
      curl --fail --silent --show-error --location "$releases/cargo-binstall-$(uname -m)-unknown-linux-musl.tgz" |
        tar -xz -C "$CARGO_HOME/bin"
      cargo binstall cargo-conformance --no-confirm --strategies crate-meta-data \
        --git "${CONFORMANCE_GIT:?fill in CONFORMANCE_GIT in this job}"
    # A merge request's pipeline need not have fetched the target branch.
    - |
      target=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
      git fetch --quiet origin "+refs/heads/$target:refs/remotes/origin/$target"
  script:
    # The base is the merge request's target. Leave out --locked if Cargo.lock is not committed.
    - cargo conformance check --locked
