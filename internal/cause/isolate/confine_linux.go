package isolate

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// overlayObstacle finds what mounting would not: the kernel cannot copy up
// what belongs to ids outside the namespace, so writes there would fail.
func overlayObstacle(root string) error {
	var st unix.Stat_t
	if err := unix.Stat(root, &st); err != nil {
		return err
	}
	if os.Geteuid() != 0 && (int(st.Uid) != os.Geteuid() || int(st.Gid) != os.Getegid()) {
		return errors.New("the project belongs to another user or group")
	}
	return nil
}

// helperProcess says how to start the helper. Its own session keeps Ctrl-C and
// the terminal from it, so that it lives to clean up.
func helperProcess(m *mounts) (string, *syscall.SysProcAttr, error) {
	attr := &syscall.SysProcAttr{Setsid: true}
	if m != nil {
		attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID
		if !m.Network {
			attr.Cloneflags |= unix.CLONE_NEWNET
		}
		attr.UidMappings, attr.GidMappings = sameIDs("uid_map", os.Geteuid()), sameIDs("gid_map", os.Getegid())
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}
		groups, _ := os.ReadFile("/proc/self/setgroups") // unread, it counts as denied
		attr.GidMappingsEnableSetgroups = os.Geteuid() == 0 && strings.HasPrefix(string(groups), "allow")
	}
	return "/proc/self/exe", attr, nil
}

// sameIDs maps to themselves all the ids that we may: for root every one, else our own.
func sameIDs(file string, own int) []syscall.SysProcIDMap {
	var ids []syscall.SysProcIDMap
	if text, err := os.ReadFile("/proc/self/" + file); err == nil && os.Geteuid() == 0 {
		for line := range strings.Lines(string(text)) {
			var first, outer, size int
			if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
				ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
	}
	if ids == nil {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return ids
}

// confine sets the helper up, so that the command inherits what it sees.
func confine(m *mounts) error {
	if m == nil {
		return failed("adopt the command's daemons", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return failed("make mounts private", err)
	}
	if err := mountOverlay(m); err != nil {
		return failed("mount the overlay", err)
	}
	for _, dir := range m.ReadOnly {
		if err := mountReadOnly(dir); err != nil {
			return failed("make "+dir+" read-only", err)
		}
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return failed("mount /proc", err)
	}
	if !m.Network {
		if err := raiseLoopback(); err != nil {
			return failed("bring loopback up", err)
		}
	}
	return failed("drop privileges", unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
}

func failed(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", action, err)
}

// mountOverlay names the layers by descriptor, since commas and colons in a path
// would be read as options. Without volatile, unmounting syncs the whole disk.
func mountOverlay(m *mounts) error {
	options := "userxattr,volatile"
	for name, dir := range map[string]string{"lowerdir": m.Root, "upperdir": m.Upper, "workdir": m.Work} {
		layer, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer layer.Close()
		options += fmt.Sprintf(",%s=/proc/self/fd/%d", name, layer.Fd())
	}
	return unix.Mount("overlay", m.Root, "overlay", 0, options)
}

func mountReadOnly(dir string) error {
	if err := unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, dir, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}
