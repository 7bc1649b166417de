# Starts the sarissa command, for the launcher of a checkout and for that of the archive.
# They set $build to a folder that dev.sarissa.cli.launcher.Installer has filled.

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") && [ -x "$java" ] ||
  fail "Cannot find Java${JAVA_HOME:+ in $JAVA_HOME}. Install a JDK, 17 or later, or point JAVA_HOME at one."

# In an ASCII locale the JVM would garble every other character in arguments and file names.
case $(locale charmap 2>/dev/null || true) in
  '' | ANSI_X3.4-1968 | US-ASCII) export LC_ALL=C.UTF-8 ;;
esac

# Sets $paths to the search path that one of the build's lists holds.
search_path() {
  case $build in
    *:*) fail "Java cannot load classes from $build, as its name has a colon. Move Sarissa elsewhere." ;;
  esac
  paths=
  while read -r entry; do
    paths=${paths:+$paths:}$build/$entry
  done <"$build/$1"
}

# Runs a command on the java program, the options for the build's libraries, and any further arguments.
# Arrow's memory rests on Unsafe, of which newer JDKs would warn at every start.
with_java() {
  search_path librarypath
  librarypath=$paths
  search_path classpath
  run=$1
  shift
  "$run" "$java" --add-opens=java.base/java.nio=ALL-UNNAMED --enable-native-access=ALL-UNNAMED \
    -Dsun.misc.unsafe.memory.access=allow -Xlog:disable -XX:+DisplayVMOutputToStderr -XX:-UsePerfData \
    -Duser.language=en -Dfile.encoding=UTF-8 -Djava.library.path="$librarypath" -Djava.class.path="$paths" "$@"
}

launch_java() { with_java exec "$@"; }

print_words() { printf '%s\0' "$@"; }

launch_command() {
  # Naming an archive of classes that is not there would turn off the JDK's own.
  archive=
  [ ! -e "$build/classes.jsa" ] || archive=-XX:SharedArchiveFile=$build/classes.jsa

  # The Python package asks this, and starts such a JVM in its own process.
  if [ "$*" = --print-jvm ]; then
    with_java print_words ${archive:+"$archive"}
    exit
  fi

  terminals=
  [ ! -t 1 ] || terminals=out
  [ ! -t 2 ] || terminals=$terminals,err
  export LANCE_LOG="${LANCE_LOG:-off}"

  # Commands that read a little metadata end before the optimizing compiler would pay for itself.
  compiler=
  case " $* " in
    *' --where'* | *' --full '* | *' --columns'*) ;;
    *) for word; do
      case $word in
        -*) continue ;;
        info | history | count | column | job | tag | restore | drop) compiler=-XX:TieredStopAtLevel=1 ;;
      esac
      break
    done ;;
  esac

  # The options are split into words, but are no globs.
  set -f
  launch_java ${archive:+"$archive"} -Dsarissa.terminals="$terminals" $compiler ${SARISSA_JAVA_OPTS:-} dev.sarissa.cli.Main "$@"
}
