#!/usr/bin/env bash
# Builds the packages of each architecture named, into dist/. Started by `make dist`.
set -euo pipefail
umask 022
# Nothing of the caller's may reach the output.
export LC_ALL=C TZ=UTC GOFLAGS='-trimpath -buildvcs=false' GOAMD64=v1 GOARM64=v8.0
unset GZIP TAR_OPTIONS CGO_CPPFLAGS CGO_LDFLAGS

# shellcheck source=packaging/toolchain.sh
. packaging/toolchain.sh
# shellcheck source=native/tokenizers/crate.sh
. native/tokenizers/crate.sh

work=$PWD/.build/dist
host=$("$GO" env GOHOSTARCH)

fail() {
	echo "make: $1" >&2
	exit 1
}

# compile ARCH builds both programs with the toolchain in use.
compile() {
	local libs
	native/tokenizers/build.sh "$work/$1/libtokenizers.a"
	libs=$(dirname "$(readlink "$work/$1/libtokenizers.a")")
	# The binding asks for libstdc++, which nothing in the library calls.
	printf '!<arch>\n' >"$libs/libstdc++.a"
	CC=$TARGET_CC CGO_LDFLAGS="'-L$libs'" "$GO" build -o "$work/$1/" \
		-ldflags "$LDFLAGS -s -w -buildid= -extldflags=-static-libgcc" ./cmd/bundle ./cmd/run
	needs_only_glibc "$work/$1/bundle"
	needs_only_glibc "$work/$1/run"
}

# needs_only_glibc PROGRAM. go-nvml tells the linker to let any symbol go undefined,
# so a call that the oldest glibc lacks would otherwise fail only on the user's host.
needs_only_glibc() {
	local extra
	extra=$("${BINUTILS}readelf" --wide --dynamic --dyn-syms "$1" | awk '
		/\((NEEDED|RPATH|RUNPATH)\)/ && $NF !~ /^\[(lib(c|m|dl|rt|pthread|resolv)|ld-linux[^.]*)\.so/ { print $NF }
		$5 == "GLOBAL" && $7 == "UND" && $8 !~ /@GLIBC_/ { print $8 }')
	[[ -z $extra ]] || fail "$1 needs more than glibc $glibc_version: ${extra//$'\n'/ }"
}

# package ARCH writes the tarball, .deb, .rpm and SBOM.
package() {
	local name=airgauge-$VERSION-linux-$1 tree=$work/$1/airgauge format
	packaging/stage.sh "$tree" "$work/$1" "$work/$host"
	"$work/notices" -target "$RUST_TARGET" -crate "$work/crate" -gcc "$gcc_version" -out "$tree/share/doc/airgauge" "$work/$1"/{bundle,run}
	cp "$tree/share/doc/airgauge/sbom.cdx.json" "$work/out/$name.cdx.json"
	find "$tree" -exec touch --no-dereference --date "@$SOURCE_DATE_EPOCH" {} +
	tar --create --sort=name --format=gnu --owner=0 --group=0 --numeric-owner --directory "$work/$1" airgauge | gzip -n >"$work/out/$name.tar.gz"
	for format in deb rpm; do
		env --chdir "$work/$1" ARCH="$1" "$nfpm" package --config "$PWD/packaging/nfpm.yaml" --packager $format --target "$work/out/" >/dev/null
	done
}

for arch; do
	[[ $arch == amd64 || $arch == arm64 ]] || fail "ARCHES holds $arch: name amd64, arm64 or both"
done
if [[ -z ${SOURCE_DATE_EPOCH:-} ]]; then
	SOURCE_DATE_EPOCH=$(git log -1 --format=%ct) || fail "the packages are dated by their commit: build in a git checkout, or set SOURCE_DATE_EPOCH"
fi
export SOURCE_DATE_EPOCH
nfpm=$(install_nfpm)

rm -rf "$work"
mkdir -p "$work/out"
lay_out_crate "$work/crate"
"$GO" build -ldflags "$LDFLAGS" -o "$work/" ./packaging/notices

# The host's programs come first, because they print the manuals for every package.
use_toolchain "$host" || fail "cannot install the $host toolchain from conda-forge"
compile "$host"
VERSION=$("$work/$host/run" version | cut -d' ' -f3)
export VERSION

for arch; do (
	if ! use_toolchain "$arch"; then
		echo "make: the $arch toolchain is missing and could not be installed, so dist/ gets no $arch packages" >&2
		exit 0
	fi
	[[ $arch == "$host" ]] || compile "$arch"
	package "$arch"
); done

compgen -G "$work/out/*" >/dev/null || fail "no package was built"
(cd "$work/out" && sha256sum airgauge* >SHA256SUMS)
rm -rf dist
mv "$work/out" dist
cat dist/SHA256SUMS
