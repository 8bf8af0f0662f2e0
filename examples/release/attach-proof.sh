#!/usr/bin/env bash
# Proves a release tag, with what it kept since the previous release, and pushes the proof and the manifest.
#
#   attach-proof.sh TAG [OPTIONS OF `cargo conformance attach`]
#
# Run it in a checkout of TAG. REMOTE (origin) and RELEASE_TAGS (v*) may be set in the environment.
set -euo pipefail
tag=${1:?usage: attach-proof.sh TAG [OPTIONS]}
shift
remote=${REMOTE:-origin}
pattern=${RELEASE_TAGS:-v*}

# A CI checkout may be shallow, lack the other tags, and hold this one as a lightweight copy.
fetch=(git fetch --quiet --no-tags)
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    fetch+=(--unshallow)
fi
"${fetch[@]}" "$remote" '+refs/tags/*:refs/tags/*'

# A final release has only numbers and dots in its version, before any build metadata: v2.0, but not v2.0-rc.1.
is_final() {
    local version=${1#"${pattern%%[*?[]*}"}
    [[ $version =~ ^[^0-9]*[0-9]+(\.[0-9]+)*(\+.*)?$ ]]
}

# Clients of a final release have skipped its prereleases, so it is proved since the last final one.
describe=(git describe --tags --abbrev=0 --match "$pattern")
if is_final "$tag"; then
    while read -r other; do
        is_final "$other" || describe+=(--exclude "$other")
    done < <(git tag --list --no-column "$pattern")
fi

# The previous release is the nearest such tag before this commit. One without snapshots promised nothing.
options=(--push "$remote")
if previous=$("${describe[@]}" "refs/tags/$tag^" 2> /dev/null) &&
    git grep --quiet '^[^#].*tier=' "refs/tags/$previous" -- ':/*encoding.snap' ':/*mechanism.snap'; then
    options+=(--since "$previous")
fi

cargo conformance attach "$tag" "${options[@]}" "$@"
