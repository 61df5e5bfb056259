tabletop_test(files tabletop::files_chunkserver tabletop::files_master tabletop::test_support)
