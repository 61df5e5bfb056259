// The phases of a recovery. Each lies between two of its marks.
export const PHASES = [
  {
    name: "lease expiry",
    about: "A dead server looks just like a slow one, so nobody may take its tablets until its lease has run out.",
  },
  {
    name: "fencing",
    about:
      "The master finds the server's tablets in METADATA, and bars it from making files, in case it is still alive.",
  },
  {
    name: "sealing",
    about: "The open chunks of its commit log are closed at an agreed length. Now it can acknowledge nothing more.",
  },
  {
    name: "replay",
    about: "New servers claim the tablets, open their SSTables, and rebuild their memtables from the log.",
  },
  {
    name: "reopening",
    about: "The tablets are served again. Clients that were waiting look up the new server and retry.",
  },
];
