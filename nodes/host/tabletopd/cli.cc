#include "nodes/host/tabletopd/cli.h"

#include <sys/stat.h>

#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {
namespace {

constexpr cli::CommandEntry kCommands[] = {
    {"up", "Run a whole cluster on this machine's loopback, in one directory", NewUpCommand},
    {"init", "Create the cluster that a file describes: its id, seats and certificates", NewInitCommand},
    {"format", "Make this machine a founder of a new cluster, once, before its first start", NewFormatCommand},
    {"node", "Run this machine's part of a cluster", NewNodeCommand},
    {"status", "Say what is running, who leads, and what is wrong", NewStatusCommand},
    {"drain", "Move all chunks off a machine, rack or PDU, or let them back", NewDrainCommand},
    {"add", "Add a machine to a cluster", NewAddCommand},
    {"remove", "Take a machine out of a cluster for good", NewRemoveCommand},
    {"fsck", "Read every replica, and check that every table has all its files", NewFsckCommand},
    {"files", "Look at the file service", NewFilesCommand},
    {"cell", "Look at the lock cell", NewCellCommand},
    {"script", "Filter, transform or summarise a table's rows in its servers, with Lua", NewScriptCommand},
    {"certificate", "List, issue, renew or revoke certificates", NewCertificateCommand},
    {"token", "List, add or revoke clients' tokens", NewTokenCommand},
    {"access", "Show or set who may read, write and administer a table", NewAccessCommand},
    {"snapshot", "List, take, restore or delete snapshots of tables", NewSnapshotCommand},
    {"backup", "Back tables up to a directory, or list or verify its backups", NewBackupCommand},
    {"restore", "Bring tables back from a backup", NewRestoreCommand},
    {"replication", "Replicate tables with another cluster, or see how far they lag", NewReplicationCommand},
    {"recover", "Restart the lock cell or the file masters after most of their disks are lost", NewRecoverCommand},
};

constexpr cli::Commands kTabletopd = {
    "tabletopd", "Bigtable, with its file system and lock service, as real servers that speak the Cloud Bigtable API.",
    "Exit status: 0, done and all is well; 1, it met or found a problem; 2, bad usage or input.", kCommands};

}  // namespace

int Main(int argc, char** argv) {
  umask(S_IRWXG | S_IRWXO);
  return kTabletopd.Main(argc, argv);
}

}  // namespace tabletop::tabletopd
