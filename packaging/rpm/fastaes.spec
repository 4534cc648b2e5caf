# Packs the tree that tools/package has built. The script beside this file defines package_*.

# Two builds of one commit are identical.
%global _buildhost reproducible
%global use_source_date_epoch_as_buildtime 1
%if v"%{rpmversion}" >= v"4.20"
%global build_mtime_policy clamp_to_source_date_epoch
%else
%global clamp_mtime_to_source_date_epoch 1
%endif

# The files are stripped and compressed already.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none

# The Perl modules and the shared objects are private.
%global __provides_exclude_from .
%global __requires_exclude ^perl\\(Fastaes::

Name:           fastaes
Version:        %{package_version}
Release:        1%{?dist}
Summary:        Fast, constant-time AES for OpenSSL 3, with its command
License:        None chosen yet
Group:          System/Libraries
Requires:       fastaes-module%{?_isa} = %{version}
Requires:       openssl
Requires:       %{package_perl_modules}

%description
The command "fastaes" measures what a program would gain from the OpenSSL
provider in fastaes-module, and switches the machine to it and back.

Installing this package changes no configuration: run "fastaes enable".
Removing it runs "fastaes disable --all".

%package module
Summary:        Fast, constant-time AES for OpenSSL 3, the provider alone
Group:          System/Libraries

%description module
An OpenSSL provider with examples, for images that have no Perl.

Installing this package changes no configuration. The package fastaes has the
command that does.

%install
cp -a %{_sourcedir}/root/. %{buildroot}

# An upgrade rewrites what an earlier release has enabled. If that fails, the old lines go on working.
%post
if [ "$1" -gt 1 ]; then
    unset OPENSSL_CONF
    { fastaes migrate || echo "fastaes stays enabled as it was."; } 2>&1 | cat
fi

# A failure must not block the removal: OpenSSL skips a module that is missing.
%preun
if [ "$1" -eq 0 ]; then
    unset OPENSSL_CONF
    fastaes disable --all || echo "Remove the fastaes lines from openssl.cnf by hand." >&2
fi

%files -f %{_sourcedir}/fastaes.list

%files module -f %{_sourcedir}/fastaes-module.list

%changelog
* %{package_date} %{packager} - %{version}-%{release}
- Built by tools/package. The history is that of the source repository.
