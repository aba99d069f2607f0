# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing on Debian or Ubuntu, and says so.

# Installs those of the named packages that are not there. Other systems are left alone.
need_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|[^-])installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing missing system packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# A C and C++ compiler, Rust, and a Vulkan driver (Mesa's, which also draws in software) unless there is one.
need_basics() {
    command -v c++ >/dev/null || need_packages build-essential
    PATH=$PATH:$HOME/.cargo/bin
    if ! command -v cargo >/dev/null; then
        need_packages curl ca-certificates
        echo "Installing Rust with rustup, in ~/.cargo and ~/.rustup" >&2
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
    need_packages libvulkan1 libfontconfig1
    compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || need_packages mesa-vulkan-drivers
}
