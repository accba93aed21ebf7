#!/bin/sh
# Prints the version after VERSION.
set -eu

usage() {
    echo "usage: next-version.sh MAJOR.MINOR.PATCH major|minor|patch" >&2
    exit 2
}

[ $# -eq 2 ] || usage
IFS=. read -r major minor patch <<END
${1#v}
END
for number in "$major" "$minor" "$patch"; do
    case $number in '' | *[!0-9]* | 0?*) usage ;; esac
done

case $2 in
    major) echo "$((major + 1)).0.0" ;;
    minor) echo "$major.$((minor + 1)).0" ;;
    patch) echo "$major.$minor.$((patch + 1))" ;;
    *) usage ;;
esac
