if grep -q publish; then
  echo "Do not publish." >&2
  exit 2
fi
