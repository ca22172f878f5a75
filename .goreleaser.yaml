# "make dist" runs this through .ci/dist, which sets the variables. It publishes nothing.
version: 2
project_name: time-machine
dist: .cache/goreleaser

snapshot:
  version_template: "{{ .Env.PACKAGE_VERSION }}"

# goreleaser packs its own builds in the order in which they end, but files by name. So it
# builds only tm, and takes the other programs as files, which gives the same bytes each time.
builds:
  - main: ./cmd/tm
    binary: tm
    env: [CGO_ENABLED=0]
    flags: ["{{ .Env.TRIMPATH }}", -buildvcs=false]
    ldflags: ["{{ .Env.LINK }}"]
    mod_timestamp: "{{ .Env.SOURCE_DATE_EPOCH }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]

archives:
  - name_template: "time-machine-{{ .Env.FILE_VERSION }}-{{ .Os }}-{{ .Arch }}"
    formats: [tar.gz]
    wrap_in_directory: true
    builds_info: &program {owner: root, group: root, mode: 0755, mtime: "{{ .Env.DATE }}"}
    files:
      - src: LICENSE
        info: &text {owner: root, group: root, mode: 0644, mtime: "{{ .Env.DATE }}"}
      - {src: README.md, info: *text}
      - {src: internal/setup/install/INSTALL.txt, strip_parent: true, info: *text}
      - {src: ".cache/programs/{{ .Os }}-{{ .Arch }}/tm-*", strip_parent: true, info: *program}

checksum:
  name_template: SHA256SUMS

nfpms:
  - formats: [deb]
    file_name_template: "time-machine-{{ .Env.FILE_VERSION }}-{{ .Os }}-{{ .Arch }}"
    description: &description Record a coding agent's steps, go back, and prove what broke a test
    maintainer: Time Machine
    license: MIT
    section: devel
    dependencies: [git]
    mtime: "{{ .Env.DATE }}"
    contents:
      - {src: ".cache/programs/{{ .Os }}-{{ .Arch }}/tm-*", dst: /usr/bin/, file_info: {mode: 0755}}
      - {src: LICENSE, dst: /usr/share/doc/time-machine/copyright, file_info: {mode: 0644}}
      - {src: README.md, dst: /usr/share/doc/time-machine/README.md, file_info: {mode: 0644}}

brews:
  - description: *description
    license: MIT
    url_template: "{{ .Env.RELEASE_URL }}/{{ .ArtifactName }}"
    # There is no tap, but goreleaser writes no formula without a name for one.
    repository: {name: none}
    skip_upload: true
    install: bin.install "tm", *Dir["tm-*"]
    caveats: "To set up your agents, and again after an upgrade, run: tm install"
    test: system bin/"tm", "demo"

changelog:
  disable: true
release:
  disable: true
