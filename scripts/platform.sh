#!/usr/bin/env bash
# Prints this machine's platform as the jars name it, such as linux-amd64 or mac-aarch64.
set -euo pipefail

uname -sm | sed 's/Linux /linux-/; s/Darwin /mac-/; s/x86_64/amd64/; s/arm64/aarch64/'
