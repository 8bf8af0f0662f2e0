#!/usr/bin/env bash
# Proves a release tag, with what it kept since the previous release, and pushes the proof.
#
#   attach-proof.sh TAG [OPTIONS OF `cargo conformance attach`]
#
# Run it in a checkout of TAG. REMOTE (origin) and RELEASE_TAGS (v*) may be set in the environment.
set -euo pipefail
tag=${1:?usage: attach-proof.sh TAG [OPTIONS]}
shift
remote=${REMOTE:-origin}

# A CI checkout may be shallow, lack the other tags, and hold this one as a lightweight copy.
fetch=(git fetch --quiet --no-tags)
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    fetch+=(--unshallow)
fi
"${fetch[@]}" "$remote" '+refs/tags/*:refs/tags/*'

# The previous release is the nearest release tag before this commit. One without snapshots promised nothing.
options=(--push "$remote")
if previous=$(git describe --tags --abbrev=0 --match "${RELEASE_TAGS:-v*}" "refs/tags/$tag^" 2> /dev/null) &&
    git grep --quiet '^[^#].*tier=' "refs/tags/$previous" -- ':/*encoding.snap' ':/*mechanism.snap'; then
    options+=(--since "$previous")
fi

cargo conformance attach "$tag" "${options[@]}" "$@"
