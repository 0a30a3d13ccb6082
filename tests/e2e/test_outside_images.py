"""Archives that other tools wrote: go-containerregistry's test data (Apache-2.0), read in place."""

import pytest
from support import outside_data, report, sbx

# The count of layers, and of regular files in all of them.
IMAGES = {
    "mutate/testdata/source_image.tar": (1, 2),
    "mutate/testdata/source_image_with_empty_layer_history.tar": (1, 2),
    "mutate/testdata/whiteout_image.tar": (3, 2),
    "mutate/testdata/whiteout_dir.tar": (4, 3),
    "mutate/testdata/overwritten_file.tar": (3, 2),
    "tarball/testdata/hello-world-v25.tar": (1, 1),
    "tarball/testdata/test_image_1.tar": (1, 2),
    "tarball/testdata/test_image_2.tar": (1, 2),
    "tarball/testdata/test_load_manifest.tar": (1, 2),
    "tarball/testdata/test_bundle.tar:test_image_2": (1, 2),
    "tarball/testdata/test_link.tar:bazel/v1/tarball:test_image_3": (2, 3),
    "layout/testdata/test_index": (1, 2),
    "layout/testdata/test_gc_index": (1, 2),
    "layout/testdata/test_index_one_image": (1, 1),
}

REFUSED = {
    "tarball/testdata/test_link.tar": "several images",
    "tarball/testdata/test_bundle.tar": "several images (test_image_2, test_image_1)",
    "tarball/testdata/no_manifest.tar": "no index.json or manifest.json",
    "tarball/testdata/null_manifest.tar": "manifest.json lists no image",
    "tarball/testdata/content.tar": "plain tar",
    "layout/testdata/test_index_media_type": "Helm chart",
    "layout/testdata/test_gc_image_unknown_mediatype": "not an image",
}


def reference(name):
    prefix = "docker-archive" if ".tar" in name else "oci"
    return f"{prefix}:{outside_data('images/go-containerregistry')}/{name}"


@pytest.mark.parametrize("name", IMAGES)
def test_an_image_is_read_whole(name):
    got = report("--image", reference(name))
    assert (got["stats"]["layers"], got["stats"]["files"]) == IMAGES[name]
    assert (got.rules, got["gaps"]) == ({"root-workload"}, [])


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_one_image_is_refused(name):
    assert REFUSED[name] in sbx("--image", reference(name)).error


def test_the_arm_image_is_not_passed_off_as_another_platforms():
    arm = reference("tarball/testdata/hello-world-v25.tar")
    assert report("--image", arm)["target"]["platform"] == "linux/arm64"
    assert "linux/arm64" in sbx("--image", arm, "--platform", "linux/amd64").error
