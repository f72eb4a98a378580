# shellcheck shell=bash
# The tools that build the packages, installed once under $AIRGAUGE_CACHE. Sourced by dist.sh.

gcc_version=14.3.0
glibc_version=2.28
nfpm_version=2.48.0
# For a target that the host's Rust has no standard library for, and for a Rust
# that was installed without the licence texts that the notices need.
rust_version=1.94.0

# conda NAME SPEC... installs conda-forge packages, and prints their folder.
conda() {
	local dir
	dir=$AIRGAUGE_CACHE/dist-$1-$(cksum <<<"${*:2}" | cut -d' ' -f1)
	mkdir -p "$AIRGAUGE_CACHE"
	(
		flock 9
		[[ -e $dir/complete ]] && exit
		rm -rf "$dir"
		micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "${@:2}" >&2 || exit
		# These specs would give every program a library path inside the cache.
		rm -f "$dir"/lib/gcc/*/*/specs
		touch "$dir/complete"
	) 9>"$dir.lock" && echo "$dir"
}

# use_toolchain ARCH exports what Go and Cargo need to build for amd64 or arm64.
# It fails if a part cannot be installed.
use_toolchain() {
	local cpu platform gcc rust
	case $1 in
	amd64) cpu=x86_64 platform=linux-64 ;;
	arm64) cpu=aarch64 platform=linux-aarch64 ;;
	esac
	export GOOS=linux GOARCH=$1 RUST_TARGET=$cpu-unknown-linux-gnu

	# The host's own libgcc and C library may call functions that the oldest glibc lacks.
	gcc=$(conda "gcc-$1" "gcc_impl_$platform=$gcc_version" "sysroot_$platform=$glibc_version") || return
	export BINUTILS=$gcc/bin/$cpu-conda-linux-gnu-
	export TARGET_CC=${BINUTILS}gcc TARGET_AR=${BINUTILS}ar
	export "CC_${RUST_TARGET//-/_}=$TARGET_CC" "AR_${RUST_TARGET//-/_}=$TARGET_AR"

	if [[ ! -d $(rustc --print target-libdir --target "$RUST_TARGET") || ! -d $(rustc --print sysroot)/share/doc/rust/licenses ]]; then
		rust=$(conda "rust-$1" "rust=$rust_version" "rust-std-$RUST_TARGET=$rust_version") || return
		PATH=$rust/bin:$PATH
	fi
}

# install_nfpm prints the path of nfpm.
install_nfpm() {
	local dir=$AIRGAUGE_CACHE/dist-nfpm-$nfpm_version
	[[ -x $dir/nfpm ]] || GOBIN=$dir "$GO" install "github.com/goreleaser/nfpm/v2/cmd/nfpm@v$nfpm_version" || return
	echo "$dir/nfpm"
}
