<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <job>
      <id>41</id>
      <labels>
        <label>
          <name>cat</name>
          <color>#fa3253</color>
        </label>
        <label>
          <name>dog</name>
          <color>#33ddff</color>
        </label>
      </labels>
    </job>
  </meta>
  <image id="4" name="b.jpg" subset="Validation" width="100" height="50">
    <mask label="dog" source="manual" occluded="0" rle="0, 4, 1, 4" left="1" top="2" width="3" height="3" z_order="0">
    </mask>
    <ellipse label="cat" source="manual" occluded="0" cx="50.00" cy="25.00" rx="10.00" ry="5.00" z_order="0">
    </ellipse>
  </image>
  <image id="7" name="a.jpg" subset="Train" width="100" height="50">
    <polygon label="cat" source="manual" occluded="1" points="10.12,5.00;30.00,5.00;20.00,20.00" z_order="2" group_id="1">
      <attribute name="colour">red</attribute>
    </polygon>
    <polygon label="cat" source="manual" occluded="1" points="10.12,25.00;30.00,25.00;20.00,35.50" z_order="2" group_id="1">
    </polygon>
    <tag label="dog" source="manual">
    </tag>
    <box label="dog" source="manual" occluded="0" xtl="40.00" ytl="20.00" xbr="60.00" ybr="30.00" rotation="90.00" z_order="0">
    </box>
  </image>
</annotations>
