#!/bin/bash
# The first process of the machine that guest.sh starts. It runs the programs named in /tests.
export HOME=/root LC_ALL=C.UTF-8 TZ=UTC PATH=/usr/bin:/usr/sbin XDG_CONFIG_HOME=/nonexistent
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo '+cpu +memory +pids' >/sys/fs/cgroup/cgroup.subtree_control
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
cp /usr/share/base-passwd/passwd.master /etc/passwd
cp /usr/share/base-passwd/group.master /etc/group
ln -s mawk /usr/bin/awk
ln -s /usr/lib/jvm/java-17-openjdk-*/bin/* /usr/bin/
busybox ip link set lo up

# A root in memory cannot be pivoted away from, and there is no systemd.
mkdir -p /etc/containers
printf '[engine]\ncgroup_manager="cgroupfs"\nevents_logger="none"\nno_pivot_root=true\n' \
    >/etc/containers/containers.conf
printf '[storage]\ndriver="vfs"\nrunroot="/run/storage"\ngraphroot="/var/storage"\n' \
    >/etc/containers/storage.conf

# Swap, and ptrace_scope as Ubuntu has it.
for module in lzo lzo-rle zsmalloc zram; do
    busybox insmod "/boot/$module.ko" 2>/dev/null
done
echo 1G >/sys/block/zram0/disksize
mkswap --quiet /dev/zram0 && busybox swapon /dev/zram0
echo 1 >/proc/sys/kernel/yama/ptrace_scope

# All takes about ten times as long here.
export EMULATED=1 TEST_DEADLINE=300 SIZE_MIB=1536

echo "guest: Linux $(uname -rm), $(java -version 2>&1 | head -n 1)"
verdict='all passed'
while read -r program; do
    TEST_FILTER=$(</filter) "$program" </dev/null || verdict='some failed'
done </tests
echo "guest: $verdict"
busybox reboot -f
