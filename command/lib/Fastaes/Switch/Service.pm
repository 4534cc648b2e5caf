package Fastaes::Switch::Service;
sub list { return }
1;
