"""Clicks through the real Explorer, which has the package installed, and prints what it saw as JSON.

python tests/explorer_driver.py NUMERIC.arff NOMINAL.arff [SCREENSHOT.png]
"""

import json
import os
import sys
import time

from jpype import JClass

from tests.e2e.weka_tools import find_worker, is_idle, start_plain_weka, wait_until, wait_until_busy


def on_swing_thread(action):
    JClass("javax.swing.SwingUtilities").invokeAndWait(action)


def showing(class_name, root=None):
    """The visible components of a class, in all windows."""
    children = JClass("java.awt.Window").getWindows() if root is None else root.getComponents()
    for child in children:
        if child.isShowing() and isinstance(child, JClass(class_name)):
            yield child
        if child.isShowing() and isinstance(child, JClass("java.awt.Container")):
            yield from showing(class_name, child)


def buttons(text):
    return [
        button
        for button in showing("javax.swing.AbstractButton")
        if (button.getText() or "").startswith(text)
    ]


def click(text, index=0):
    button = wait_until(lambda: [each for each in buttons(text)[index : index + 1] if each.isEnabled()])[0]
    on_swing_thread(button.doClick)


def open_tab(title):
    tabs = wait_until(lambda: next(showing("javax.swing.JTabbedPane"), None))
    wait_until(lambda: tabs.indexOfTab(title) >= 0 and tabs.isEnabledAt(tabs.indexOfTab(title)))
    on_swing_thread(lambda: tabs.setSelectedIndex(tabs.indexOfTab(title)))
    return tabs.getSelectedComponent()


def choose(name, index=0):
    """Pick a leaf from the tree behind a Choose button, and return its path."""
    click("Choose", index)
    tree = wait_until(lambda: next(showing("javax.swing.JTree"), None))
    nodes = JClass("java.util.Collections").list(tree.getModel().getRoot().depthFirstEnumeration())
    (leaf,) = [node for node in nodes if node.getUserObject() == name]
    on_swing_thread(lambda: tree.setSelectionPath(JClass("javax.swing.tree.TreePath")(leaf.getPath())))
    if tree.isShowing():
        click("Close")
    return ".".join(map(str, leaf.getUserObjectPath()))


def set_iterations(panel, count):
    """Type into the scheme's property sheet, whose fields are those of the bean."""
    properties = next(showing("weka.gui.PropertyPanel", panel))
    JClass("javax.swing.SwingUtilities").invokeLater(properties.showPropertyDialog)  # it is modal
    sheet = wait_until(lambda: next(showing("weka.gui.PropertySheetPanel"), None))
    label = next(each for each in showing("javax.swing.JLabel", sheet) if each.getText() == "numIterations")

    def distance(field):
        return abs(field.getLocationOnScreen().y - label.getLocationOnScreen().y)

    field = min(showing("javax.swing.JTextField", sheet), key=distance)

    def type_in():
        field.setText(str(count))
        for listener in field.getFocusListeners():
            listener.focusLost(JClass("java.awt.event.FocusEvent")(field, 1005))

    on_swing_thread(type_in)
    click("OK")
    wait_until(lambda: not sheet.isShowing())
    return label.getToolTipText()


def run(panel, last_words):
    click("Start")
    area = next(showing("javax.swing.JTextArea", panel))
    wait_until(lambda: last_words in area.getText() and buttons("Start")[0].isEnabled())
    return area.getText()


def screenshot(panel, path):
    set_iterations(panel, 1000)
    click("Use training set")
    run(panel, "Evaluation on training set")
    area, window = next(showing("javax.swing.JTextArea", panel)), next(showing("javax.swing.JFrame"))
    start = area.getText().index("=== Classifier model")
    on_swing_thread(lambda: area.getParent().setViewPosition(area.modelToView(start).getLocation()))
    click("Choose")
    menu = wait_until(lambda: next(showing("javax.swing.JPopupMenu"), None))
    on_swing_thread(lambda: menu.setPopupSize(268, 540))  # clear of the output
    time.sleep(2)
    image = JClass("java.awt.Robot")().createScreenCapture(window.getBounds())
    JClass("javax.imageio.ImageIO").write(image, "png", JClass("java.io.File")(path))
    click("Close")


def main(numeric, nominal, picture=None):
    start_plain_weka("-XX:TieredStopAtLevel=1")
    JClass("weka.gui.explorer.Explorer").main([numeric])
    window = wait_until(lambda: next(showing("javax.swing.JFrame"), None))
    on_swing_thread(lambda: window.setBounds(0, 0, 1320, 820))
    panel = open_tab("Classify")
    seen = {"path": choose("CSONBR"), "tip": set_iterations(panel, 20)}
    seen["classify"] = run(panel, "Total Number of Instances")
    if picture:
        screenshot(panel, picture)

    set_iterations(panel, 10**8)
    click("Start")
    worker = find_worker()
    wait_until_busy(worker)
    stopped = time.monotonic()
    click("Stop")
    wait_until(lambda: buttons("OK") or buttons("Start")[0].isEnabled())
    wait_until(lambda: is_idle(worker))
    seen["seconds_to_stop"] = time.monotonic() - stopped
    seen["dialogs"] = [str(pane.getMessage()) for pane in showing("javax.swing.JOptionPane")]
    if seen["dialogs"]:
        click("OK")
    wait_until(lambda: buttons("Start")[0].isEnabled())

    rows = JClass("weka.core.converters.ConverterUtils$DataSource").read(nominal)
    preprocess = open_tab("Preprocess")
    preprocess.setInstances(rows)
    wait_until(lambda: any(label.getText() == rows.relationName() for label in showing("javax.swing.JLabel")))
    panel = open_tab("Select attributes")
    choose("SNBSubsetEval")
    choose("SNBSearch", 1)
    seen["select"] = run(panel, "Selected attributes")
    print(json.dumps(seen), flush=True)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)  # Swing's threads would keep the JVM alive
