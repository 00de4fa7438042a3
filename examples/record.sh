#!/bin/sh
# Starts a shop with throwaway passwords, records the example flows into DIR,
# and stops the shop. BIN is the folder that holds reprise and shop.
set -eu
usage="usage: record.sh BIN DIR"
bin=${1:?$usage} cassettes=${2:?$usage}

password() { od -An -N12 -tx1 /dev/urandom | tr -d ' \n'; }
SHOP_ADMIN_PASSWORD=$(password) SHOP_CUSTOMER_PASSWORD=$(password)
export SHOP_ADMIN_PASSWORD SHOP_CUSTOMER_PASSWORD SHOP_URL

scratch=$(mktemp -d)
mkfifo "$scratch/url"
"$bin/shop" --port 0 >"$scratch/url" &
shop=$!
trap 'rm -r "$scratch"; kill "$shop"; wait "$shop"' EXIT
trap 'exit 130' INT TERM
read -r SHOP_URL <"$scratch/url"

"$bin/reprise" run "$(dirname "$0")/flows" --record "$cassettes" --refresh --no-history
