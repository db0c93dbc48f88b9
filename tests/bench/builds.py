"""Where the native programs are, and the build of the Java peers."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
BUILD = SOURCE.parents[1] / "build" / "bench"
NATIVE = BUILD / "tests" / "bench"

# HikariCP allocates on each borrow, and runs slower while its heap grows into untouched pages.
JVM_OPTIONS = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"]


def jdk_version(home):
    return re.search(r'JAVA_VERSION="(.*)"', (home / "release").read_text())[1]


def newest_jdk():
    homes = [javac.parents[1] for javac in Path("/usr/lib/jvm").glob("*/bin/javac")]
    if not homes:
        sys.exit("The Java peers need a JDK: apt-get install default-jdk maven")
    return max(homes, key=lambda home: int(jdk_version(home).split(".")[0]))


def java():
    """Gives the command that runs a class, and the versions in use."""
    home = Path(os.environ.get("FOREBAY_BENCH_JDK") or newest_jdk())
    output = BUILD / f"java-{jdk_version(home)}"
    shutil.rmtree(output / "lib", ignore_errors=True)  # it may hold versions no longer wanted
    pom = SOURCE / "java" / "pom.xml"
    maven = subprocess.run(
        ["mvn", "--batch-mode", "--quiet", "--file", pom, f"-Doutput={output}", "compile"],
        env=os.environ | {"JAVA_HOME": str(home)},
        capture_output=True,
        text=True,
        check=False,
    )
    if maven.returncode != 0:
        sys.exit(f"The Java peers did not build:\n{maven.stdout}{maven.stderr}")
    libraries = sorted(jar.stem for jar in output.glob("lib/*.jar") if "slf4j" not in jar.name)
    command = [home / "bin" / "java", *JVM_OPTIONS, "-cp", f"{output}/classes:{output}/lib/*"]
    return command, ", ".join([jdk_version(home), *libraries])
