"""The actions of ``package``."""

from wekaplugin.bridge.packaging import package
from wekaplugin.cli.package.command import PackageRequest


def run(request: PackageRequest) -> None:
    if request.zip_file is not None:
        package.write_zip(request.zip_file)
        print(f"Wrote {request.zip_file}")
    if request.install:
        print(f"Installed in {package.install()}. Restart WEKA to see the schemes.")
    if request.uninstall:
        removed = package.uninstall()
        print(f"{'Removed' if removed else 'Nothing is installed in'} {package.installed_folder()}")
    if request.check:
        for finding in package.check():
            print(f"ok: {finding}", flush=True)
