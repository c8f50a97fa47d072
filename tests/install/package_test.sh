#!/usr/bin/env bash
# Makes the Debian package, unpacks it elsewhere, and uses it as a user would. usage: package_test.sh BUILD_FOLDER
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

cpack --config "$1/CPackConfig.cmake" -B "$work/package"
cd "$work"
depends=$(dpkg-deb --field package/attnsim_*.deb Depends)
for needed in libsystemc libyaml-cpp libdw gcc-riscv64-unknown-elf; do [[ $depends == *$needed* ]]; done
dpkg-deb --extract package/attnsim_*.deb root
export PATH=$work/root/usr/bin:$PATH ATTNSIM_CACHE=$work/cache

[[ $(attnsim run kv_len=256 --report run.html) == *"status    ok"* ]]
grep -q d3js.org run.html
grep -q CC-BY-4.0 root/usr/share/doc/attnsim/NOTICE
attnsim init kernel mine
[[ $(attnsim run mine) == *"right: equal to the reference"* ]]
[[ $(attnsim run root/usr/share/doc/attnsim/examples/gpu_kernel) == *"status    ok"* ]]

# shellcheck source=sim/cli/completion.bash
source root/usr/share/bash-completion/completions/attnsim
COMP_WORDS=(attnsim) COMP_LINE="attnsim run chip=wor" COMP_POINT=20
_attnsim
[[ ${COMPREPLY[*]} == wormhole ]]

cmake -S root/usr/share/doc/attnsim/examples/library -B library -G Ninja -DCMAKE_PREFIX_PATH="$work/root/usr"
cmake --build library
cycles=$(attnsim run kv_len=1k block_tiles=8 --json | sed -n 's/^  "cycles": \([0-9]*\),/\1/p')
printed=$(PATH=/nowhere library/best_block)
[[ $printed == *"8 tiles: $cycles cycles"* && $printed == *"past the end of L1"* ]]

cmake -S root/usr/share/doc/attnsim/examples/systemc -B systemc -G Ninja -DCMAKE_PREFIX_PATH="$work/root/usr"
cmake --build systemc
field() { sed -n "s/^$1 //p" <<<"$2"; }
for chip in blackhole h100; do
  quick=$(systemc/own_dram 100 chip=$chip)
  slow=$(systemc/own_dram 200 chip=$chip)
  [[ $(field status "$quick") == ok && $(field status "$slow") == ok ]]
  (($(field cycles "$slow") > $(field cycles "$quick")))
  [[ $(field output "$quick") == *hash* && $(field output "$quick") == "$(field output "$slow")" ]]
done
[[ $(systemc/own_dram never chip=h100 2>&1 || true) == *"the target 'dram_0.socket' of 'chip.dram_0.port' has not answered"* ]]
hung=$(systemc/own_dram never || true)
[[ $(field status "$hung") == deadlock && $hung == *"the target 'dram_0.socket' of 'chip.dram_0.port' has not answered"* ]]
