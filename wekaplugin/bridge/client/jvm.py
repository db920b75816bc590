"""The JVM inside this process. It starts on first use, prints nothing, and leaves Ctrl-C to Python."""

import atexit
import logging
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import jpype
import jpype.config

from wekaplugin.bridge.client.memory import memory_flags
from wekaplugin.bridge.runtime import PLUGIN_JAR, Java, find_java, weka_jars
from wekaplugin.errors import SetupError
from wekaplugin.files import StrPath
from wekaplugin.parallel import checkpoint

# The default collector claims hundreds of megabytes, and threads that our own fits need.
_LEAN = ("-XX:+UseSerialGC", "-Xms32m", "-XX:-UsePerfData")
# The optimising compiler shares those cores too. So it waits for code that has run some milliseconds.
_PATIENT = (
    "-XX:Tier4InvocationThreshold=200000",
    "-XX:Tier4MinInvocationThreshold=20000",
    "-XX:Tier4CompileThreshold=600000",
    "-XX:Tier4BackEdgeThreshold=1500000",
)
_start_lock = threading.Lock()
_is_ready = False


def start_jvm(*, max_heap_size: str | None = None, class_path: Sequence[StrPath] = ()) -> None:
    """Start Java for python-weka-wrapper3, with our schemes and the user's WEKA packages in it.

    It takes the place of ``weka.core.jvm.start``. `max_heap_size` is Java's, such as ``"4g"``.
    """
    _start(max_heap_size, class_path, muted=False)
    jpype.JClass("weka.core.WekaPackageManager").loadPackages(False, False, False)
    _wrapper_jvm().with_package_support = True
    try:
        jpype.JClass("weka.core.WekaPackageClassLoaderManager").forName("weka.classifiers.meta.CSONBR")
    except jpype.JException:
        raise SetupError(
            "Java is already running without our schemes; call start_jvm in place of weka.core.jvm.start"
        ) from None


def start() -> None:
    """Start the JVM for our own use, unless it runs. Faults arrive as exceptions, so it is muted."""
    _start(None, [], muted=True)


def java_class(name: str) -> Any:
    start()
    return jpype.JClass(name)


def java_command(java: Java | None = None, *, with_plugin: bool = True) -> list[str]:
    """The start of a command line that runs a WEKA class in a JVM of its own.

    Without the plugin, that JVM has our schemes only if the package is installed, like a user's own WEKA.
    """
    java = java or find_java()
    jars = [PLUGIN_JAR, *weka_jars()] if with_plugin else weka_jars()
    python = [f"-Dwekaplugin.python={sys.executable}"] if with_plugin else []
    flags = [*java.flags, *memory_flags(in_this_process=False), *python]
    return [str(java.executable), *flags, "-cp", os.pathsep.join(map(str, jars))]


def finish(job: Any) -> Any:
    """The result of a ``wekaplugin.Job``. Python sees Ctrl-C only between Java calls, so these are short."""
    try:
        while (result := job.await_(100)) is None:
            checkpoint()
    finally:
        job.cancel()
    return result


def _start(max_heap_size: str | None, class_path: Sequence[StrPath], *, muted: bool) -> None:
    global _is_ready
    with _start_lock:
        if _is_ready:
            return
        if jpype.isJVMStarted():
            jpype.addClassPath(PLUGIN_JAR)  # enough for the baselines, but WEKA's own loader does not see it
        else:
            _launch(memory_flags(in_this_process=True, max_heap_size=max_heap_size), class_path)
            if muted:
                _mute()
        jpype.JClass("java.lang.System").setProperty("wekaplugin.python", sys.executable)
        _wrapper_jvm().started = True
        _is_ready = True


def _launch(flags: Sequence[str], class_path: Sequence[StrPath]) -> None:
    java = find_java()
    jpype.config.destroy_jvm = False  # or the exit would wait for the threads of an abandoned fit
    try:
        jpype.startJVM(
            str(java.library),
            *java.flags,
            *_LEAN,
            *_PATIENT,
            "-Xrs",  # the JVM takes no signals that Python or the user's program may want
            "-Djava.awt.headless=true",
            *flags,
            classpath=[str(path) for path in (*class_path, PLUGIN_JAR, *weka_jars())],
            convertStrings=True,
            interrupt=False,
        )
    except (OSError, RuntimeError) as error:
        raise SetupError(
            f"the Java at {java.home} did not start ({error}); set JAVA_HOME to another"
        ) from None
    atexit.register(_stop_releasing)


def _stop_releasing() -> None:
    """JPype frees Python objects on a Java thread, which aborts the process if it wakes as Python exits.

    JPype itself stops that thread only when it destroys the JVM.
    """
    with suppress(AttributeError, RuntimeError, TypeError):  # the class is JPype's own, and may change
        jpype.JClass("org.jpype.ref.JPypeReferenceQueue").getInstance().stop()


def _mute() -> None:
    system = jpype.JClass("java.lang.System")
    nowhere = jpype.JClass("java.io.PrintStream")(jpype.JClass("java.io.OutputStream").nullOutputStream())
    system.setOut(nowhere)
    system.setErr(nowhere)


def _wrapper_jvm() -> Any:
    """python-weka-wrapper3's module, without the logging set-up that importing it forces on a program."""
    handlers = logging.root.handlers[:]
    from weka.core import jvm

    logging.root.handlers[:] = handlers
    return jvm
