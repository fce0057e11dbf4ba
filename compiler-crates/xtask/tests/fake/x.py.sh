# Stands in for rustc's x.py: logs its call, and leaves the files that bootstrap would.
set -eu
echo "x.py $*" >> "$WORLD/log"
[ "$1" != --skip-stage0-validation ] || shift
[ ! -e "$WORLD/hook" ] || . "$WORLD/hook"
if [ "$1" = test ]; then
    if [ -e "$WORLD/rustc-results" ]; then cat "$WORLD/rustc-results"
    elif grep -rq BROKEN compiler; then echo 'test result: FAILED. 0 passed; 1 failed'; exit 1
    else echo 'test result: ok. 2 passed; 0 failed; 0 ignored'
    fi
    exit
fi
out=$(dirname "$PWD")/build/fake-host
rm -rf "$out/stage1"
mkdir -p "$out/stage1/bin" "$out/stage1/lib" "$out/stage1-rustc/fake-host/release"
cp "$FAKE/rustc" "$out/stage1/bin"
cat compiler/*/lib.rs | tee "$out/stage1/lib/librustc_driver.so" > "$out/librustc_public.rmeta"
cp "$out/librustc_public.rmeta" "$out/librustc_public.rlib"
printf 't%s\0' "$out/librustc_public.rmeta" "$out/stage1/lib/librustc_driver.so" \
    > "$out/stage1-rustc/fake-host/release/.librustc-stamp"
case "$*" in
*'--stage 2'*)
    made=$out/stage2-rustc/fake-host/release
    mkdir -p "$out/stage2/bin" "$made"
    echo rustdoc > "$out/stage2/bin/rustdoc"
    cat compiler/*/lib.rs | tee "$made/librustc_driver-2.so" > "$made/librustc_public-2.rmeta"
    printf 't%s\0' "$made"/librustc_* > "$made/.librustc-stamp"
    ;;
*--keep-stage-std*) ;;
*library*)
    echo std >> "$WORLD/log"
    mkdir -p "$out/stage1-std/fake-host/dist"
    echo std > "$out/libstd.rlib"
    printf 't%s\0' "$out/libstd.rlib" > "$out/stage1-std/fake-host/dist/.libstd-stamp"
    ;;
esac
