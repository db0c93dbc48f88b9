%global python_folder %(python3 -c "import sys; print('%{_lib}/python%%d.%%d/site-packages' %% sys.version_info[:2])")

Name:           forebay
Version:        0.4.0
Release:        1%{?dist}
Summary:        A database connection manager
License:        LicenseRef-Forebay AND MIT
Source0:        forebay-%{version}.tar.gz

BuildRequires:  cmake >= 3.22
BuildRequires:  gcc-c++ >= 12
BuildRequires:  make
BuildRequires:  cmake(nlohmann_json)
BuildRequires:  cmake(pybind11)
BuildRequires:  pkgconfig(cpp-httplib)
BuildRequires:  pkgconfig(fmt)
BuildRequires:  pkgconfig(libssl)
BuildRequires:  pkgconfig(odbc)
BuildRequires:  pkgconfig(sqlite3)
BuildRequires:  pkgconfig(tomlplusplus)
BuildRequires:  python3-devel >= 3.11
Requires:       unixODBC

%description
Forebay pools connections to any ODBC database, with named pools, many
identities, labelled connections, cluster failover and two-phase commit.

%package devel
Summary:        Forebay's C header, and files for pkg-config and CMake
Requires:       %{name} = %{version}-%{release}

%description devel
What a C program needs to build against Forebay.

%package odbc
Summary:        Forebay's drop-in ODBC driver
Requires:       %{name} = %{version}-%{release}
Requires(post): unixODBC
Requires(preun): unixODBC

%description odbc
The driver that gives an unmodified ODBC program the pool.

%package -n python3-forebay
Summary:        Forebay's Python package and command line
Requires:       %{name}-odbc = %{version}-%{release}

%description -n python3-forebay
The Python package, which can stand in for pyodbc, and the forebay command.

%prep
%setup -q

%build
cmake -B build/package -DCMAKE_BUILD_TYPE=None -DCMAKE_SKIP_INSTALL_RPATH=ON \
    -DCMAKE_C_FLAGS="%{optflags}" -DCMAKE_CXX_FLAGS="%{optflags}" \
    -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} \
    -DFOREBAY_PYTHON=ON -DPython_EXECUTABLE=%{_bindir}/python3 \
    -DFOREBAY_PYTHON_FOLDER=%{python_folder}
cmake --build build/package %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build/package

%post odbc
if [ "$1" = 1 ]; then odbcinst -i -d -f %{_datadir}/forebay/odbcinst.ini; fi

%preun odbc
if [ "$1" = 0 ]; then odbcinst -u -d -n Forebay || :; fi

%files
%doc README.md CHANGELOG.md
%{_libdir}/libforebay.so.1

%files devel
%{_includedir}/forebay.h
%{_libdir}/cmake/Forebay
%{_libdir}/libforebay.so
%{_libdir}/pkgconfig/forebay.pc

%files odbc
%{_libdir}/odbc
%{_datadir}/forebay

%files -n python3-forebay
%{_bindir}/forebay
%{_mandir}/man1/forebay.1*
%{_prefix}/%{python_folder}/forebay*
