#!/bin/sh
# An MCP server on stdio. Every tool echoes its `text` argument: `fail` as an error, and `pid`
# after the server's process id. `die` exits instead.
field() { printf '%s\n' "$line" | sed -En "s/.*\"$1\":$2.*/\\1/p"; }

while IFS= read -r line; do
  id=$(field id '([0-9]+)')
  [ -n "$id" ] || continue
  text=$(field text '"(([^"\\]|\\.)*)"')
  failed=false
  case $line in
    *'"method":"initialize"'*)
      version=$(field protocolVersion '"([^"]*)"')
      printf '{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"%s",%s}}\n' "$id" "$version" \
        '"capabilities":{"tools":{}},"serverInfo":{"name":"echo","version":"1"}'
      continue
      ;;
    *'"name":"fail"'*) failed=true ;;
    *'"name":"pid"'*) text=$$$text ;;
    *'"name":"die"'*) exit 1 ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"%s"}],"isError":%s}}\n' \
    "$id" "$text" "$failed"
done
