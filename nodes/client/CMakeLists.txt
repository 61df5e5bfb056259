tabletop_library(client tabletop::model tabletop::rpc tabletop::lock_client tabletop::script)
