package Fastaes::Command::Run;
use Exporter 'import'; our @EXPORT_OK = qw(run_command); sub run_command {} 
1;
